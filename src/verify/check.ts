/** One thing that `verify` looked at. */
export interface Check {
  file: string;
  /** A certificate is "superseded" where its record has since come to another decision. */
  result: "intact" | "changed" | "superseded" | "not-checked";
  /** Whole sentences. */
  message: string;
  /** Set on a certificate or a page that is there and was not checked, and so may mislead whoever opens it. */
  mayMislead?: true;
}

/** Makes checks of one file, whose messages go on from its name. One that is "doubtful" is not checked, and may mislead. */
export function checksOf(file: string): (result: Check["result"] | "doubtful", finding: string) => Check {
  return (result, finding) => ({
    file,
    message: `${file} ${finding}`,
    ...(result === "doubtful" ? { result: "not-checked", mayMislead: true } : { result }),
  });
}
