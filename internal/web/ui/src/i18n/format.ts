const spans: [Intl.RelativeTimeFormatUnit, number][] = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

/** Numbers and times in one language. Formatters are slow to make, so each is made once. */
export class Format {
  readonly count: (value: number) => string;
  readonly compact: (value: number) => string;
  readonly percent: (share: number) => string;
  private readonly rounded: Intl.NumberFormat;
  private readonly relative: Intl.RelativeTimeFormat;
  private readonly day: Intl.DateTimeFormat;
  private readonly moment: Intl.DateTimeFormat;

  constructor(locale: string) {
    this.count = new Intl.NumberFormat(locale, { maximumFractionDigits: 0 }).format;
    this.compact = new Intl.NumberFormat(locale, { notation: "compact", maximumFractionDigits: 1 }).format;
    this.percent = new Intl.NumberFormat(locale, { style: "percent", maximumFractionDigits: 1 }).format;
    this.rounded = new Intl.NumberFormat(locale, { maximumSignificantDigits: 2 });
    this.relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto", style: "narrow" });
    this.day = new Intl.DateTimeFormat(locale, { dateStyle: "medium" });
    this.moment = new Intl.DateTimeFormat(locale, { dateStyle: "long", timeStyle: "short" });
  }

  millis(value: number): string {
    return value > 0 && value < 0.1 ? `${this.rounded.format(value * 1000)} µs` : `${this.rounded.format(value)} ms`;
  }

  mebibytes(bytes: number): string {
    const value = bytes / 2 ** 20;
    return `${value < 10 ? this.rounded.format(value) : this.count(value)} MiB`;
  }

  ago(time: string): string {
    const seconds = (Date.now() - Date.parse(time)) / 1000;
    if (seconds > 7 * 86_400) return this.day.format(Date.parse(time));
    const span = spans.find(([, length]) => seconds >= length);
    return span ? this.relative.format(-Math.floor(seconds / span[1]), span[0]) : this.relative.format(0, "second");
  }

  exactly(time: string): string {
    return this.moment.format(Date.parse(time));
  }
}
