// Requests to `admitctl ui`. A refusal is thrown, with the daemon's words as its message.

const token = new URLSearchParams(location.search).get('token') || '';

/** @param {string} name @param {object} request */
async function post(name, request) {
  const response = await fetch(`api/${name}`, {
    method: 'POST',
    headers: {Authorization: `Bearer ${encodeURIComponent(token)}`},
    body: JSON.stringify(request),
  }).catch(() => {
    throw new Error("'admitctl ui' does not answer");
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/** @param {string} name @returns {Promise<any>} */
export async function getJson(name, request = {}) {
  return (await post(name, request)).json();
}

/** @param {string} name */
export async function getText(name, request = {}) {
  return (await post(name, request)).text();
}

/** ui/samples.h has the format.
 * @param {string} name @returns {Promise<Samples>} */
export async function getSamples(name, request = {}) {
  const bytes = await (await post(name, request)).arrayBuffer();
  const word = Float64Array.BYTES_PER_ELEMENT;
  const size = new Float64Array(bytes, 0, 1)[0];
  const head = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, word, size)));
  return {...head, rows: new Float64Array(bytes, word + size)};
}

/** @param {unknown} error */
export function reasonOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** An answer that takes longer than this is too old to pass for live. */
export const PATIENCE_MS = 1500;

/**
 * Runs a step, rests, and runs it again, so that requests never pile up.
 * @param {(isWanted: () => boolean) => Promise<void>} step @param {number} restMs
 * @param {(reason: string) => void} onTrouble when a step fails, or has not ended in time
 * @returns {() => void} stops it
 */
export function repeat(step, restMs, onTrouble) {
  let wanted = true;
  const report = (/** @type {unknown} */ error) => wanted && onTrouble(reasonOf(error));
  const turn = async () => {
    if (!wanted) return;
    const late = setTimeout(report, PATIENCE_MS, 'no answer comes');
    await step(() => wanted).catch(report);
    clearTimeout(late);
    setTimeout(turn, restMs);
  };
  turn();
  return () => {
    wanted = false;
  };
}
