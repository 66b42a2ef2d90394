// Calls the master.

// The master answered, but not with what was asked for.
export class Refusal extends Error {}

// No answer came, or only an error that may pass.
export class Outage extends Error {}

function outage(cause) {
  throw new Outage("no answer from the master", { cause });
}

export async function get(path, query = {}) {
  const url = `/api/${path}?${new URLSearchParams(query)}`;
  const response = await fetch(url, { signal: AbortSignal.timeout(15000) }).catch(outage);
  // The token has changed or expired. The master's own page says how to get the new link.
  if (response.status === 403) location.reload();
  const answer = await response.json().catch(outage);
  if (response.status === 400 || response.status === 404) throw new Refusal(answer.error);
  if (!response.ok) outage(answer.error);
  return answer;
}
