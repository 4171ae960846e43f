import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { layered } from "../../src/library/policies.ts";
import { marked, redacted, redactedJson, unmarked } from "./support.ts";

/** Each text marks what its rule must hide as «…». All else must stay. */
const CASES: [rule: object, ...texts: string[]][] = [
  [{ pattern: "/bob@example\\.com/gi" }, "To «Bob@Example.com», ann@example.com"],
  [{ pattern: "(?i)bob" }, "«BOB»"],
  [{ pattern: "^PIN .*$" }, "a\n«PIN 12»\nb"],
  [{ pattern: "Zo\\p{L}" }, "«Zoë» 1"],
  [{ pattern: "bob+tag@example.com" }, "To «bob+tag@example.com»."],
  [{ pattern: "[a-z]{3}" }, '{"A":"«abc»"}'],
  [{ pattern: "\\w+@corp\\.com" }, "customer://«xi%40corp.com»/card%20no", "<a>«xi&#64;corp.com»</a> 100% %E0%A4"],
  [{ pattern: "Zoë Lee" }, "https://a.example/?q=«Zo%C3%AB+Lee»&n=1"],
  [{ key: "email, phone" }, '{"email":"«a»","phone":"«b»","plan":"c"}', "Phone: «1», Plan: pro"],
  [{ key: '"email"' }, '{"email":"«a»"}'],
  [{ key: "*_token" }, '{"id_token":"«a»","tokens":2}'],
  [
    { key: "customer.email" },
    '{"a":[{"customer":{"email":"«a»"},"shop":{"email":"b"},"customer.email":"«c»","customer_email":"«d»"}]}',
    'customer: {"email":"«a»"}',
    "[customer]\nemail = «a»\n[shop]\nemail = b",
  ],
  [{ key: "id" }, '{"id":"«1»","customer_id":2,"valid":3}', "name=Ann customer_id=2 id=«1»"],
  [{ path: "$..id" }, '{"a":[{"id":"«1»"}]}'],
  [{ path: "a.b, c" }, '{"a":{"b":"«1»","c":2},"c":"«3»"}'],
  [{ path: "structuredContent.a[1]" }, '{"a":[1,"«2»"]}'],
  [
    { path: "orders[*].id" },
    '{"id":0,"orders":[{"id":"«1»","customer":{"id":2}}]}',
    "{'id': 0, 'orders': [{'note': ':)]', 'id': «1», 'customer': {'id': 2}}, {'id': «3»}]}",
    "id: 0\norders:\n- customer:\n    id: 2\n  id: «1»\n- id: «3»\nshop:\n  id: 4",
    '<r><orders><order id="«1»"><customer><id>2</id></customer></order><order><id>«3»</id></order></orders></r>',
    "Order 17:\n  id: «1»",
  ],
  [
    { key: "email" },
    "Name: Ann, Email: «a@b.example», Plan: pro",
    "Email: «a@b.example, c@d.example» | Plan: pro",
    "Ann (email: «none given») is on pro",
    "Her email: «a@b.example». She is on pro.",
    "See https://a.example/u?email=«a%40b.example»&plan=pro#top for more",
    "[Ann](https://a.example/?user%5Bemail%5D=«a») and /in?next=%2Fu%3Femail%3D«a»%26n%3D1&m=2",
    "src/email.ts:12: if (email == other) email_verified = true",
    "usage: login <email> <password>\nname: x",
    "Send your name, email, phone.\nThen, later, call us.",
    'Report\n\nname;E-Mail;note\r\n"Lee; Ann";«a@b»;"two\nlines"\r\n\r\nBo;"«c@d»";\r\nCy;;x\r\n',
    "email\n«a@b»\n«c@d»\n",
    "email,q1_2024\n«a@b.example»,4",
    "email,2024\n«a@b.example»,4",
    '[["email","q1_2024"],["«a@b.example»",4]]',
    "Results: name,email\nAnn,«a@b.example»",
    "Results: email,name\n«a@b.example»,Ann",
    "email,Q1: Why,Q2: How\n«a@b.example»,x,y",
    "name,email,Amount incl.\nAnn,«a@b.example»,4",
    "name, email, Amount incl.\nAnn, «a@b.example», 4",
    "email,«a@b.example»\nplan,pro",
    "| Field | Value |\n|---|---|\n| **Email** | «none» |\n| Plan | pro |",
    "| column | type | null |\n|---|---|---|\n| email | text | no |\n| plan | text | no |",
    " id | email\n----+------\n  1 | «a@b»\n(1 row)",
    "NAME     EMAIL      PLAN\nAnn Lee  «a@b.test»   pro\n         «c@d.test»   free",
    "<table><tr><th>Name</th><th>Email</th></tr><tr><td>Ann</td><td>«<b>a@b</b>»</td></tr></table>",
    "<u><c:Email kind='work'>«<![CDATA[a@b]]>»</c:Email><email/><plan>pro</plan></u>",
    '{"columns":["id","email"],"rows":[[1,"«a»"],[2,"«b»"]]}',
    '[["id","email"],[1,"«a»"]]',
    '[["email","«a@b»"],["plan","pro"]]',
    "[{'file': 'id,email\\n1,«a@b»\\n'}]",
  ],
  [
    { key: "cookie, url" },
    "Cookie: «a=1; b=2»\nHost: h",
    "at=1 url=«https://a.example/?a=1&b=2» n=2",
    '{"url":«1»,"n":2,"cut',
  ],
  // These may be a heading and its column, or pairs.
  [{ key: "pin, code" }, "pin,«a123»\n«code»,«b456»", '[["pin","«a123»"],["«code»","«b456»"]]'],
  [{ key: "address" }, "Name: Ann, Address: «1 Main St., Springfield», Plan: pro"],
  [{ key: "born" }, "[{'born': «datetime.date(1990, 1, 2)», 'n': 1}, User(born=«None», n=2)]"],
  [
    { key: "password" },
    "DB_PASSWORD=«a b, c: d&e=f#g»\nPASSWORD_MIN=8\nPGPASSWORD=«x»\nOLD_PASSWORD=\nHOST=h",
    'export DB_PASSWORD="«a\nb»" # note\nexport HOST=h',
    "#password=«a b&c»\nhost=h",
    'password: «"a" b»\nhost: h',
    "docker run -e DB_PASSWORD=«x» image",
    "@@ -1,2 +1,2 @@\n-DB_PASSWORD=«a»\n+DB_PASSWORD=«b»\n HOST=h",
    '{"DB_PASSWORD":"«a»","dbPassword":"«b»","env":["A_PASSWORD=«c»",{"name":"PASSWORD","value":"«d»"}]}',
    "['DB_PASSWORD=«a»', 'HOST=h']",
    "[{'file': 'HOST=h\\nDB_PASSWORD=«a»\\nPORT=1'}]",
    "db:\n  password: «|\n    a\n\n    b»\n  host: h",
    "env:\n  - name: DB_PASSWORD\n    value: «a»\n  - name: HOST\n    value: h",
    'password = """«a\n"b" c»"""\nhost = "h"',
    "password: '«it''s»'\nhost: h",
    "Server=s;Password=«a b»;Database=d",
    '<add key="Password" value="«a»"/><property name="db.password">«b»</property>',
  ],
  [
    { preset: "secrets" },
    "PGPASSWORD=«hunter22»\nAPPSECRET=«a»\nNPMTOKEN=«b»\nMAXTOKENS=5",
    "DB_PASSWORD=«Summer(2024)»\nexport API_TOKEN=«a.b(c)»",
    "DB_PASSWORD='«Summer(2024)»'",
    '{"password":"«Summer(2024)»","secret":"«a(b)»"}',
    'password = "«a(b)»"\nsecret: «Summer(2024)»',
    "<password>«a(b)»</password>",
    "user,password\nann,«a(b)»",
    'API_TOKEN = os.getenv("A")\nconnect(password=read_it(), n=1)',
    "STRIPE_KEY=«abc»\nDB_PASS=«x»\nPORT=80\nDATABASE_URL=postgres://app:«pw»@db/app\nSORT_KEY=name",
    `Use «ghp_${"a1B2".repeat(9)}», «npm_${"a1B2".repeat(9)}» or «AKIA${"A1B2".repeat(4)}». Not sk-learn-compatible-models.`,
    "a\n«-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----»\nb",
    "«-----BEGIN PRIVATE KEY-----\nMIIB»",
    "«MIIB+a/1\r\nQQ==\r\n-----END PRIVATE KEY-----»\r\nb",
    "@@ -4,2 +4,2 @@\n« MIIB\n-QQ==\n+Qg==\n -----END EC PRIVATE KEY-----»",
    '{"apiKey":"«a»","next_page_token":"b","secret":false,"key":"c"}',
    "function f(password: string) {\n  const token = await getToken();\n  secret = process.env.SECRET;\n}\nTOKEN=${TOKEN}",
  ],
];
for (const [rule, ...texts] of CASES)
  for (const text of texts)
    test(`${JSON.stringify(rule)} on ${JSON.stringify(text)}`, () => {
      expect(redacted(unmarked(text), rule)).toBe(marked(text));
    });

test("text in base64 is redacted wherever it stands, and other base64 stays", () => {
  const file = btoa("PORT=80\nDB_PASSWORD=hunter2\n");
  const hidden = btoa("PORT=80\nDB_PASSWORD=[redacted]\n");
  const others = { id: "AbCdEfGh12345678", odd: "internationalisation1", png: btoa("\x89\xff\xd8\xe0TOKEN=abc") };
  const given = { content: [{ resource: { blob: file } }], wrapped: file.replace(/.{12}/g, "$&\n"), ...others };
  expect(redactedJson(given, { preset: "secrets" })).toEqual({
    content: [{ resource: { blob: hidden } }],
    wrapped: hidden,
    ...others,
  });
  expect(redacted(JSON.stringify({ content: file }), { preset: "secrets" })).toBe(JSON.stringify({ content: hidden }));
});

const REFUSED: [rule: object, reason: string][] = [
  [{ key: "bob@example.com" }, "use a pattern"],
  [{ key: "\\d{16}" }, "use a pattern"],
  [{ key: "/mail/i" }, "use a pattern"],
  [{ key: "password=" }, "name alone"],
  [{ key: "*" }, "names nothing"],
  [{ key: 5 }, "must be a list of"],
  [{ key: "a", pattern: "b" }, "one of"],
  [{ path: "orders[?(@.paid)].card" }, "not a path"],
  [{ path: "orders[-1].card" }, "not a path"],
  [{ path: "orders[*" }, "not a path"],
  [{ pattern: "[[:digit:]]+" }, "JavaScript"],
  [{ pattern: "\\Asecret\\z" }, "JavaScript"],
  [{ pattern: "/a b/x" }, "flags"],
  [{ pattern: "/a\\-b/gu" }, "does not compile"],
  [{ preset: "all" }, "a rule needs"],
];
for (const [rule, reason] of REFUSED)
  test(`${JSON.stringify(rule)} is refused`, () => {
    expect(() => layered({}, { redact: [rule as never] })).toThrow(reason);
  });

test("no rule that 0.1.0 could store withholds a result", () => {
  const typed = fc.string({ unit: fc.constantFrom(..."ab1 .,*[]()/\\-$?'\"gimu:|@".split("")), minLength: 1 });
  const compiles = (source: string) => {
    const [, body = source, flags] = /^\/(.+)\/([imsu]*)g?$/s.exec(source) ?? [];
    try {
      return Boolean(new RegExp(body, flags));
    } catch {
      return false;
    }
  };
  const rule = fc.oneof(
    typed.filter((key) => /[^ -]/.test(key)).map((key) => ({ key })),
    typed.map((path) => ({ path })),
    typed.filter(compiles).map((pattern) => ({ pattern })),
  );
  fc.assert(
    fc.property(rule, (stored) => void redacted('a: 1\n{"b":[1]}', stored)),
    { seed: 1, numRuns: 3000 },
  );
  expect(redactedJson({ "bob@example.com": 1 }, { key: "bob@example.com" })).toEqual({
    "bob@example.com": "[redacted]",
  });
});

test("the preset never spares what a key names", () => {
  expect(redacted('token = get(pin="1")', { preset: "secrets" }, { key: "pin" })).toBe('token = get(pin="[redacted]")');
});

test("a path hides the values at that path, and no others", () => {
  const name = fc.constantFrom("a", "b", "c");
  const { tree } = fc.letrec((tie) => ({
    tree: fc.dictionary(
      name,
      fc.oneof({ maxDepth: 4 }, fc.nat(), tie("tree"), fc.array(tie("tree"), { maxLength: 2 })),
      {
        noNullPrototype: true,
      },
    ),
  }));
  function hide(value, steps: string[]) {
    const [step, ...rest] = steps;
    if (step === undefined) return "[redacted]";
    if (Array.isArray(value)) return value.map((item) => hide(item, step === "*" ? rest : steps));
    if (typeof value !== "object") return value;
    const entries = Object.entries(value);
    return Object.fromEntries(entries.map(([key, item]) => [key, [key, "*"].includes(step) ? hide(item, rest) : item]));
  }
  fc.assert(
    fc.property(tree, name, fc.array(fc.oneof(name, fc.constant("*")), { maxLength: 3 }), (value, first, rest) => {
      const path = [first, ...rest].join(".").replaceAll(".*", "[*]");
      expect(redactedJson(value, { path })).toEqual(hide(value, [first, ...rest]));
    }),
    { seed: 2, numRuns: 2000 },
  );
});

type Pairs = [name: string, value: string][];
const each = (pairs: Pairs, write: (name: string, value: string) => string, between: string) =>
  pairs.map(([name, value]) => write(name, value)).join(between);
const table = (pairs: Pairs, line: (cells: string[]) => string, rule = "") =>
  `${line(pairs.map(([name]) => name))}\n${rule}${`${line(pairs.map(([, value]) => value))}\n`.repeat(2)}`;
const encoded = (value: string) => value.replace(/[^«»]+/g, encodeURIComponent);
const FORMS: Record<string, (pairs: Pairs) => string> = {
  json: (pairs) => JSON.stringify(Object.fromEntries(pairs)),
  prose: (pairs) => `Found ${each(pairs, (name, value) => `${name}: ${value}`, ", ")}`,
  bullets: (pairs) => each(pairs, (name, value) => `- **${name}:** ${value}`, "\n"),
  url: (pairs) => `Open https://a.example/?${each(pairs, (name, value) => `${name}=${encoded(value)}`, "&")} now`,
  env: (pairs) => each(pairs, (name, value) => `APP_${name.toUpperCase()}=${value}`, "\r\n"),
  shell: (pairs) => each(pairs, (name, value) => `export ${name.toUpperCase()}='${value}'`, "\n"),
  log: (pairs) => `12:00:01 INFO ${each(pairs, (name, value) => `${name}=${value}`, " ")}`,
  yaml: (pairs) => `users:\n  - ${each(pairs, (name, value) => `${name}: ${value}`, "\n    ")}\nnext: 1`,
  ini: (pairs) => `[user]\n${each(pairs, (name, value) => `${name} = ${value}`, "\n")}`,
  toml: (pairs) => `user = { ${each(pairs, (name, value) => `${name} = "${value}"`, ", ")} }`,
  csv: (pairs) => table(pairs, (cells) => cells.map((cell) => (cell.includes(",") ? `"${cell}"` : cell)).join(",")),
  tsv: (pairs) => table(pairs, (cells) => cells.join("\t")),
  markdown: (pairs) => `Rows:\n\n${table(pairs, (cells) => `| ${cells.join(" | ")} |`, "|---|---|\n")}\nDone, a | b`,
  elements: (pairs) => `<user>${each(pairs, (name, value) => `<${name}>${value}</${name}>`, "")}</user>`,
  attributes: (pairs) => `<user ${each(pairs, (name, value) => `${name}="${value}"`, " ")}/>`,
  python: (pairs) => `[{${each(pairs, (name, value) => `'${name}': '${value}'`, ", ")}}]`,
  dataclass: (pairs) => `User(${each(pairs, (name, value) => `${name}='${value}'`, ", ")})`,
};
for (const [form, write] of Object.entries(FORMS))
  test(`a key hides all that it names in ${form}, and nothing else`, () => {
    const word = fc.stringMatching(/^[A-Za-z\dé][\w.+/é-]{0,8}$/);
    const value = fc.oneof(
      fc.emailAddress().filter((address) => /^\w[\w.+-]*@/.test(address)),
      fc.tuple(word, fc.constantFrom("", " ", ", "), word).map((parts) => parts.join("")),
    );
    const names = fc.shuffledSubarray(["email", "phone", "password", "plan", "email_verified"], { minLength: 2 });
    fc.assert(
      fc.property(names, fc.array(value, { minLength: 5, maxLength: 5 }), fc.nat(), (chosen, values, pick) => {
        const key = chosen[pick % chosen.length];
        const text = write(chosen.map((name, at) => [name, name === key ? `«${values[at]}»` : values[at]]));
        expect(redacted(unmarked(text), { key })).toBe(marked(text));
      }),
      { seed: 3, numRuns: 300 },
    );
  });

test("time stays in step with the size of a text, whatever it repeats", () => {
  test.slow();
  const rules = [{ key: "email" }, { path: "a[*].b" }, { pattern: "\\b\\d{16}\\b" }, { preset: "secrets" }];
  const units = [
    "email: a, ",
    "email=(",
    "email: '",
    "email:\n ",
    "<email>",
    "<a b='",
    "</a>",
    "<a><b>",
    "%40",
    "a",
    " ",
  ];
  units.push("a,email\n", 'a,email\n1,"', "|email", "a: [", "a:\n\n", "[a]\nb=1\n", "-----BEGIN PRIVATE KEY-----", ":");
  units.push("?email=", "email: a@b.c ", "token=f(", "email  a\n", "a.", "token: null, ", "email,1\na,b,c\n");
  for (const unit of units) {
    const started = performance.now();
    redacted(`email ${unit.repeat(1_000_000 / unit.length)}`, ...rules);
    expect(performance.now() - started, unit).toBeLessThan(5000);
  }
});
