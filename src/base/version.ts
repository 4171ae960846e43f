/** A test keeps this equal to package.json's, which is too large to put in the page. */
export const VERSION = "0.1.0";
