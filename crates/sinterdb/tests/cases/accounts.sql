-- Statements about accounts, as root. The accounts are dropped at the end.
CREATE USER acct_ann, acct_bob@localhost REQUIRE SSL ACCOUNT LOCK;
-- > ok
CREATE USER acct_cy, acct_ann;
-- > error 1396
SHOW GRANTS FOR acct_cy;
-- > error 1141
CREATE USER IF NOT EXISTS acct_ann;
-- > ok
SHOW WARNINGS;
-- > | Note | 3163 | Authorization ID 'acct_ann'@'%' already exists. |
CREATE USER acct_aaaaaaaaaaaaaaaaaaaaaaaaaaaa;
-- > error 1470
CREATE USER acct_cy IDENTIFIED WITH nothing;
-- > error 1524
CREATE USER acct_cy IDENTIFIED WITH caching_sha2_password AS 'short';
-- > error 1827
SHOW CREATE USER acct_bob@localhost;
-- > | CREATE USER `acct_bob`@`localhost` IDENTIFIED WITH 'caching_sha2_password' REQUIRE SSL PASSWORD EXPIRE DEFAULT ACCOUNT LOCK PASSWORD HISTORY DEFAULT PASSWORD REUSE INTERVAL DEFAULT PASSWORD REQUIRE CURRENT DEFAULT |
ALTER USER acct_ann REQUIRE NONE ACCOUNT UNLOCK;
-- > ok
ALTER USER acct_cy ACCOUNT LOCK;
-- > error 1396
ALTER USER acct_ann IDENTIFIED BY 'new' REPLACE 'old';
-- > error 3893
SET PASSWORD FOR acct_cy = 'new';
-- > error 1133
SELECT user, host, ssl_type, account_locked, plugin, authentication_string FROM mysql.user
  WHERE user IN ('acct_ann', 'acct_bob') ORDER BY user;
-- > | acct_ann | % |  | N | caching_sha2_password |  |
-- > | acct_bob | localhost | ANY | Y | caching_sha2_password |  |

GRANT SELECT ON *.* TO acct_cy;
-- > error 1410
GRANT RELOAD ON acct_shop.* TO acct_ann;
-- > error 1221
GRANT EXECUTE ON acct_shop.t TO acct_ann;
-- > error 1144
GRANT BACKUP_ADMIN ON acct_shop.* TO acct_ann;
-- > error 3619
GRANT NOTHING ON *.* TO acct_ann;
-- > error 1149
GRANT SELECT ON acct_shop.t TO acct_ann;
-- > error 1146
GRANT SELECT ON information_schema.* TO acct_ann;
-- > error 1044
GRANT REPLICATION SLAVE, REPLICATION CLIENT, SELECT, SYSTEM_VARIABLES_ADMIN ON *.* TO acct_ann;
-- > ok
GRANT BACKUP_ADMIN ON *.* TO acct_ann WITH GRANT OPTION;
-- > ok
GRANT ALL ON `acct\_shop`.* TO acct_ann WITH GRANT OPTION;
-- > ok
GRANT CREATE, UPDATE, SELECT ON acct_shop.t TO acct_ann;
-- > ok
SHOW GRANTS FOR acct_ann;
-- > | GRANT ALL PRIVILEGES ON `acct\x5c_shop`.* TO `acct_ann`@`%` WITH GRANT OPTION |
-- > | GRANT BACKUP_ADMIN ON *.* TO `acct_ann`@`%` WITH GRANT OPTION |
-- > | GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO `acct_ann`@`%` |
-- > | GRANT SELECT, UPDATE, CREATE ON `acct_shop`.`t` TO `acct_ann`@`%` |
-- > | GRANT SYSTEM_VARIABLES_ADMIN ON *.* TO `acct_ann`@`%` |
SELECT * FROM information_schema.user_privileges WHERE grantee = "'acct_ann'@'%'";
-- > | 'acct_ann'@'%' | def | BACKUP_ADMIN | YES |
-- > | 'acct_ann'@'%' | def | REPLICATION CLIENT | NO |
-- > | 'acct_ann'@'%' | def | REPLICATION SLAVE | NO |
-- > | 'acct_ann'@'%' | def | SELECT | NO |
-- > | 'acct_ann'@'%' | def | SYSTEM_VARIABLES_ADMIN | NO |
SELECT COUNT(*), MIN(table_schema), MIN(is_grantable) FROM information_schema.schema_privileges
  WHERE grantee = "'acct_ann'@'%'";
-- > | 18 | acct\x5c_shop | YES |
SELECT * FROM information_schema.table_privileges WHERE grantee = "'acct_ann'@'%'";
-- > | 'acct_ann'@'%' | def | acct_shop | t | CREATE | NO |
-- > | 'acct_ann'@'%' | def | acct_shop | t | SELECT | NO |
-- > | 'acct_ann'@'%' | def | acct_shop | t | UPDATE | NO |

REVOKE SELECT ON acct_blog.* FROM acct_ann;
-- > error 1141
REVOKE IF EXISTS SELECT ON acct_blog.* FROM acct_ann;
-- > ok
REVOKE UPDATE, DELETE ON acct_shop.t FROM acct_ann;
-- > error 1147
REVOKE UPDATE ON acct_shop.t FROM acct_ann;
-- > ok
REVOKE ALL ON `acct\_shop`.* FROM acct_ann;
-- > ok
REVOKE GRANT OPTION, SELECT ON `acct\_shop`.* FROM acct_ann;
-- > error 1141
REVOKE SELECT, DELETE, BACKUP_ADMIN ON *.* FROM acct_ann;
-- > ok
REVOKE SELECT ON *.* FROM acct_cy;
-- > error 1141
REVOKE SELECT ON *.* FROM acct_cy IGNORE UNKNOWN USER;
-- > ok
REVOKE ALL, GRANT OPTION FROM acct_cy;
-- > error 1269
RENAME USER acct_ann TO acct_bob@localhost;
-- > error 1396
RENAME USER acct_ann TO acct_cy, acct_bob@localhost TO acct_ann, acct_cy TO acct_bob;
-- > ok
SHOW GRANTS FOR acct_bob;
-- > | GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO `acct_bob`@`%` |
-- > | GRANT SELECT, CREATE ON `acct_shop`.`t` TO `acct_bob`@`%` |
-- > | GRANT SYSTEM_VARIABLES_ADMIN ON *.* TO `acct_bob`@`%` |
-- > | GRANT USAGE ON `acct\x5c_shop`.* TO `acct_bob`@`%` WITH GRANT OPTION |
REVOKE ALL ON *.* FROM acct_bob;
-- > ok
SHOW GRANTS FOR acct_bob;
-- > | GRANT USAGE ON *.* TO `acct_bob`@`%` |
DROP USER acct_ann, acct_cy;
-- > error 1396
DROP USER IF EXISTS acct_ann, acct_bob, acct_cy;
-- > ok
SHOW WARNINGS;
-- > | Note | 3162 | Authorization ID 'acct_cy'@'%' does not exist. |
