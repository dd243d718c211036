import { readRecord } from "../qualify/record-reader.js";
import { qualificationHtml } from "../report/qualification-report.js";

process.stdout.write(qualificationHtml(readRecord(process.argv[2])));
