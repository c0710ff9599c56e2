#include "sim/faults/secrets.h"

#include "base/jw.h"

#define NAME "(?i:password|secret|token|assertion|sessionid)"

/* The group is what stays: a token's prefix, or the name in a form or in JSON. */
static const char pattern[] = "(?|(00D\\w{12,15}!)[\\w.]+|(" NAME "=)[^&;\\s]+|"
                              "(" NAME "\"\\s*:\\s*\")(?:[^\"\\\\]|\\\\.)++)";

void secrets_put_masked(GString *entry, const char *key, const char *text)
{
    /* A match needs one of these, which spares ordinary paths the pattern. */
    if (!strpbrk(text, "!=\"")) {
        jw_put_string(entry, key, text);
        return;
    }
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autofree char *masked = g_regex_replace(regex, text, -1, 0, "\\1***", 0, NULL);
    jw_put_string(entry, key, masked ? masked : "***");
}
