// Goldsmith may lie under a sub-path, on a host whose cookies and storage it shares with other applications.

/** Such as /goldsmith, or empty. It is also in every key in the browser's storage. */
export const PATH_PREFIX = new URL("../..", import.meta.url).pathname.slice(0, -1);

/** As `COOKIE_SUFFIX` in the settings. */
const COOKIE_SUFFIX = PATH_PREFIX.replaceAll("/", "_");

export function readCookie(name) {
  const start = `${name}${COOKIE_SUFFIX}=`;
  return document.cookie.split("; ").find((cookie) => cookie.startsWith(start))?.slice(start.length);
}

export function writeCookie(name, value) {
  document.cookie = `${name}${COOKIE_SUFFIX}=${value}; path=${PATH_PREFIX}/; max-age=${365 * 24 * 3600}; samesite=lax`;
}
