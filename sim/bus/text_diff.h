/* The unified diff that a change event may carry in place of a long text. */
#pragma once

/* Returns "--- \n+++ HASH\n@@ -2,1 +2,1 @@\n-old\n+new", where HASH is the SHA-256 of `after`; or NULL where
 * Salesforce sends the whole value. The caller frees it. */
char *text_diff(const char *before, const char *after);
