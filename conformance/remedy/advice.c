#include "conformance/remedy/advice.h"

#define GONE_FROM_THE_ORG "expired", "neglected", "outlived", "moved", "kept-failing"

/* clang-format off */
static const struct {
    const char *const *causes;
    const char *text;
} table[] = {
    {(const char *const[]){GONE_FROM_THE_ORG, NULL},
        "No replay brings back an event that Salesforce no longer has."},
    {(const char *const[]){"latest-fallback", "latest-recovery", "latest-after-stop", "latest-uncommitted", "latest-again",
                           "jumped", "saved-on-receipt", "left-behind", "abandoned", "committed-ahead", "swallowed",
                           "suppressed", "unreadable", "undecoded", GONE_FROM_THE_ORG, NULL},
        "A query that reconciles the records can make up for a lost change. Any other event has to be published again."},
    {(const char *const[]){"duplicated", NULL},
        "A target that recognises a repeat, by its event ID or its record's key, would make duplicates harmless."},
    {(const char *const[]){"row-failed", "row-unread", NULL},
        "A later run sends a row again, as long as the query still selects it."},
    {(const char *const[]){"row-missed", NULL},
        "A query that keeps selecting a row until it has been sent would not miss it."},
    {(const char *const[]){"not-written", NULL},
        "A record that SKYVVA refused has to be corrected and uploaded again."},
    {(const char *const[]){"not-uploaded", "post-failed", NULL},
        "The caller has to post again what did not go through."},
    {(const char *const[]){"in-basket", NULL},
        "A basket waits until its interface is processed, which the `reprocess` step does."},
    {(const char *const[]){"unrequested", NULL},
        "What a silent subscription holds back is not lost yet. A new subscription gets it, as after a `restart` step."},
    {(const char *const[]){"unsubscribed", "unhandled", "queued", "in-flight", NULL},
        "What is pending is not lost yet. It needs whatever holds it up to end, and then time, which a `wait` step gives."},
};
/* clang-format on */

void advice_append(const GPtrArray *causes, GString *out)
{
    for (size_t row = 0; row < G_N_ELEMENTS(table); row++)
        for (guint i = 0; i < causes->len; i++)
            if (g_strv_contains(table[row].causes, causes->pdata[i])) {
                g_string_append_printf(out, "%s\n", table[row].text);
                break;
            }
}
