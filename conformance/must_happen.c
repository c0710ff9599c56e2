#include "conformance/must_happen.h"

#include "base/match.h"
#include "wire/entry.h"

bool must_happen_check(const struct node *list, GError **error)
{
    node_foreach (list, thing) {
        if (node_count(thing->value) != 1)
            return node_fail(thing->key, error, "give one kind of entry, as in {refused: {status: 400}}");
        const struct node_entry *wanted = node_begin(thing->value);
        if (!g_strv_contains(entry_kinds, wanted->key->text))
            return node_fail_unknown(wanted->key, error, "kind of entry", wanted->key->text, entry_kinds);
        if (!match_check(wanted->value, error))
            return false;
    }
    return true;
}

static bool has_happened(const struct node_entry *wanted, const struct journal *journal)
{
    for (int64_t seq = journal_first(journal); seq <= journal_last(journal); seq++) {
        g_autoptr(json_t) entry =
            g_str_equal(journal_kind(journal, seq), wanted->key->text) ? journal_parse(journal, seq) : NULL;
        if (entry && match(wanted->value, entry, NULL))
            return true;
    }
    return false;
}

const struct node *must_happen_missed(const struct node *list, const struct journal *journal)
{
    node_foreach (list, thing)
        if (!has_happened(node_begin(thing->value), journal))
            return thing->key;
    return NULL;
}
