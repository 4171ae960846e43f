PRAGMA journal_mode=wal;
PRAGMA user_version=1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE tools (
    row INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, fingerprint TEXT NOT NULL,
    site TEXT NOT NULL, url TEXT NOT NULL, name TEXT NOT NULL, definition TEXT NOT NULL,
    first_seen TEXT NOT NULL, last_seen TEXT NOT NULL, use_count INTEGER NOT NULL DEFAULT 0
  );
INSERT INTO tools VALUES(1,'{{addTopping-key}}','c231a7821761757b','{{pizza-name}}','{{pizza}}/pizza','addTopping','{"name":"addTopping","description":"Puts something on the pizza.","inputSchema":{"type":"object","properties":{"name":{"type":"string","enum":["olive","basil"]}}},"annotations":{"readOnlyHint":false,"consequentialHint":false,"untrustedContentHint":false}}','2027-01-02T11:53:23.850Z','2027-01-02T11:53:23.850Z',2);
INSERT INTO tools VALUES(2,'{{yoyaku-key}}','9e02ecac6c38b4f8','{{pizza-name}}','{{pizza}}/pizza','yoyaku','{"name":"yoyaku","description":"レストランの席を予約します","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true,"consequentialHint":false,"untrustedContentHint":false}}','2027-01-02T11:53:23.850Z','2027-01-02T11:53:23.850Z',0);
PRAGMA writable_schema=ON;
INSERT INTO sqlite_schema(type,name,tbl_name,rootpage,sql)VALUES('table','words','words',0,'CREATE VIRTUAL TABLE words USING fts5(name, description, parameters, site, tokenize = ''porter unicode61 remove_diacritics 2'')');
CREATE TABLE IF NOT EXISTS 'words_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO words_data VALUES(1,X'02030c030a');
INSERT INTO words_data VALUES(10,X'000000000102020002010101020101');
INSERT INTO words_data VALUES(137438953473,X'00000086023030010801030303010131010601030502023237010601030201036164640102020105626173696c010601020401046e616d65010601020201046f6c6976010601020302016e0106010104010570697a7a61010c0101060103060202757401060101020106736f6d65746801060101030103746865010601010502026f7001020304090809080c0b0b080f090d0a');
INSERT INTO words_data VALUES(274877906945,X'000000870230300208010303030101310206010305020232370206010302010570697a7a6102060103060106796f79616b750202020103e3819702060101070301ae02060101030304bee381990206010108020282920206010105020e83ace382b9e38388e383a9e383b302060101020106e4ba88e7b48402060101060103e5b8ad0206010104040908090c0b0a080b09150d');
CREATE TABLE IF NOT EXISTS 'words_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO words_idx VALUES(1,X'',2);
INSERT INTO words_idx VALUES(2,X'',2);
CREATE TABLE IF NOT EXISTS 'words_content'(id INTEGER PRIMARY KEY, c0, c1, c2, c3);
INSERT INTO words_content VALUES(1,'add topping','puts something on the pizza','name olive basil','127 0 0 1 pizza');
INSERT INTO words_content VALUES(2,'yoyaku','レストラン の 席 を 予約 し ます','','127 0 0 1 pizza');
CREATE TABLE IF NOT EXISTS 'words_docsize'(id INTEGER PRIMARY KEY, sz BLOB);
INSERT INTO words_docsize VALUES(1,X'02050305');
INSERT INTO words_docsize VALUES(2,X'01070005');
CREATE TABLE IF NOT EXISTS 'words_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO words_config VALUES('version',4);
CREATE TRIGGER forget AFTER DELETE ON tools BEGIN DELETE FROM words WHERE rowid = old.row; END;
PRAGMA writable_schema=OFF;
COMMIT;
