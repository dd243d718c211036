/** Where the signals of a build come from. */
export interface Source {
  /** Judges what comes, until nothing more can or `signal` aborts. Says whether the build is then over. */
  run(signal: AbortSignal): Promise<boolean>;
  /** After `run`, gives verdicts to what is held back. Unless the build `isOver`, it leaves what a restart can judge. */
  settle?(isOver: boolean): Promise<void> | void;
  /** Only a source that can fall silent has this. */
  liveness?: Liveness;
  /** Only a source that counts its layers has this. */
  setLayer?(layer: number): void;
}

export interface Liveness {
  /** When the build last showed a sign of life, by `performance.now()`. Null if it has not begun. */
  readonly activeAt: number | null;
  /** Seconds of quiet that are usual beyond a recoat. */
  readonly allowance: number;
  /** Whether something has come that has no verdict yet. */
  readonly isBusy: boolean;
  /** Whether something of this layer has come, and waits to be scored. */
  isComing?(layer: number): boolean;
  /** Takes the consequences of so many seconds of silence, and describes it. */
  fallSilent(seconds: number): string;
  /** Is told that this process did not run for so many seconds. */
  stall?(seconds: number): void;
}
