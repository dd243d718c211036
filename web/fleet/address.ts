/** The page's choices are kept in its address, so that Back, a reload and a copied link all find them. */
export function chosen(name: string): string {
  return new URLSearchParams(location.search).get(name) ?? "";
}

export function choose(choices: Record<string, string>): void {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(choices))
    if (value) url.searchParams.set(name, value);
    else url.searchParams.delete(name);
  history.replaceState(null, "", url);
}
