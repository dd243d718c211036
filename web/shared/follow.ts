/** News comes five times a second. */
const STALE_SECONDS = 4;
const RETRY_MILLISECONDS = 1000;

/** Asks the page's own server. If the token has changed, the page gives way to the form that asks for it. */
export async function ask<Answer>(path: string, request: RequestInit = {}, seconds = 20): Promise<Answer> {
  const response = await fetch(path, { ...request, signal: AbortSignal.timeout(seconds * 1000) });
  if (response.status === 401) location.reload();
  const answer = await response.json();
  if (!response.ok) throw new Refusal(answer.error);
  return answer;
}

/** The server has answered, and says no. */
export class Refusal extends Error {}

/** Asks for news again and again, for as long as the page is open. The server sets the pace. */
export class Follower<News> {
  private heardAt = performance.now();

  constructor(
    private readonly path: () => string,
    private readonly onNews: (news: News | null) => void,
  ) {
    this.follow();
  }

  /** Seconds since the server's last message, or null while that is recent. */
  get staleFor(): number | null {
    const seconds = (performance.now() - this.heardAt) / 1000;
    return seconds >= STALE_SECONDS ? seconds : null;
  }

  private async follow(): Promise<void> {
    for (;;) {
      const news = await ask<News>(this.path(), {}, STALE_SECONDS).catch(() => null);
      if (news) this.heardAt = performance.now();
      this.onNews(news);
      if (!news) await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
    }
  }
}
