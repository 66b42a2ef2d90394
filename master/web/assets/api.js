// Calls the master.

// The master answered, but not with what was asked for.
export class Refusal extends Error {}

export async function get(path, query = {}) {
  const response = await fetch(`/api/${path}?${new URLSearchParams(query)}`, {
    signal: AbortSignal.timeout(15000),
  });
  // The token has changed or expired. The master's own page says how to get the new link.
  if (response.status === 403) location.reload();
  const answer = await response.json();
  if (response.status === 400 || response.status === 404) throw new Refusal(answer.error);
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
