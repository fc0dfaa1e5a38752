// A session can end while a page holds someone's work. They sign in again in another tab, and the page goes on.

import { readCookie } from "./site.js";

/** How long a request may take before the page says that it failed. */
export const REQUEST_TIMEOUT = 45_000;
export const SIGNED_OUT = "You are signed out. Sign in again, in another tab.";

export const isSignIn = (url) => new URL(url).pathname.endsWith("/sign-in/");

/** Signing in replaces the token that the page came with. */
export const freshToken = (old) => readCookie("csrftoken") ?? old;

export function renewToken({ elements: { csrfmiddlewaretoken: field } }) {
  return (field.value = freshToken(field.value));
}
