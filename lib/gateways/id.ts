/** Fit to stand in a URL as it is. */
export const GATEWAY_ID = /^(?!\.)[\w.-]{1,128}$/;
