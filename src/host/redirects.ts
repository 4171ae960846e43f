// The rules of fetch for redirects, for the clients that follow them by hand.
// https://fetch.spec.whatwg.org/#http-redirect-fetch

export const isRedirectStatus = (status: number): boolean => [301, 302, 303, 307, 308].includes(status);

/** Whether a redirect with this status turns the request into a GET with no body. */
export const becomesGet = (status: number, method: string): boolean =>
  status === 303 || (status < 303 && method === "POST");
