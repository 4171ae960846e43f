export const USER_AGENT = "Mozilla/5.0 (compatible; Gangway) AppleWebKit/537.36 (KHTML, like Gecko)";

let locale: string | undefined;

/** The locale that Intl uses by default. `Collator` is the cheapest way to ask: it loads no calendar. */
export const hostLocale = (): string => (locale ??= new Intl.Collator().resolvedOptions().locale);
