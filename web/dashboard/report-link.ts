import type { Status } from "../../src/monitor/events.js";
import { find } from "../shared/dom.js";

/** Keeps a copy of an ended build's report in the page, so that its link outlasts the monitor. */
export class ReportLink {
  private readonly link = find<HTMLAnchorElement>("#report");
  private copy: { entry: number; address: string } | undefined;
  private isFetching = false;

  update({ verdict, entry }: Status, isLive: boolean): void {
    if (isLive && verdict && !this.isFetching && this.copy?.entry !== entry) this.fetch(entry);
    this.link.href = (!isLive && this.copy?.address) || "report.html";
    this.link.hidden = !isLive && !this.copy;
  }

  private async fetch(entry: number): Promise<void> {
    this.isFetching = true;
    const report = await fetch("report.html")
      .then((response) => (response.ok ? response.blob() : null))
      .catch(() => null);
    this.isFetching = false;
    if (!report) return;
    if (this.copy) URL.revokeObjectURL(this.copy.address);
    this.copy = { entry, address: URL.createObjectURL(report) };
  }
}
