#include "conformance/import/remarks.h"

enum { MOST_PLACES = 10 };

struct remark {
    char *sentence;
    struct place places[MOST_PLACES], last;
    unsigned count;
};

struct remarks {
    GPtrArray *list; /* of struct remark *, in the order first made */
    GHashTable *by_sentence;
    unsigned count;
};

static void free_remark(void *data)
{
    struct remark *remark = data;
    g_free(remark->sentence);
    g_free(remark);
}

struct remarks *remarks_new(void)
{
    struct remarks *remarks = g_new(struct remarks, 1);
    *remarks = (struct remarks){.list = g_ptr_array_new_with_free_func(free_remark),
                                .by_sentence = g_hash_table_new(g_str_hash, g_str_equal)};
    return remarks;
}

void remarks_free(struct remarks *remarks)
{
    g_hash_table_unref(remarks->by_sentence);
    g_ptr_array_unref(remarks->list);
    g_free(remarks);
}

void remarks_add(struct remarks *remarks, struct place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sentence = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    struct remark *remark = g_hash_table_lookup(remarks->by_sentence, sentence);
    if (!remark) {
        remark = g_new0(struct remark, 1);
        remark->sentence = g_steal_pointer(&sentence);
        g_ptr_array_add(remarks->list, remark);
        g_hash_table_insert(remarks->by_sentence, remark->sentence, remark);
    }
    remarks->count++;
    if (remark->last.file == place.file && remark->last.line == place.line)
        return;
    if (remark->count < MOST_PLACES)
        remark->places[remark->count] = place;
    remark->last = place;
    remark->count++;
}

unsigned remarks_count(const struct remarks *remarks)
{
    return remarks->count;
}

void remarks_write(const struct remarks *remarks, GString *out)
{
    for (unsigned i = 0; i < remarks->list->len; i++) {
        const struct remark *remark = remarks->list->pdata[i];
        g_string_append_printf(out, "%s:", remark->sentence);
        for (unsigned p = 0; p < MIN(remark->count, MOST_PLACES); p++) {
            const struct place *place = &remark->places[p];
            g_string_append(out, p > 0 ? ", " : " ");
            if (p == 0 || place->file != place[-1].file)
                g_string_append_printf(out, "%s:", place->file);
            g_string_append_printf(out, "%u", place->line);
        }
        if (remark->count > MOST_PLACES)
            g_string_append_printf(out, " and %u more", remark->count - MOST_PLACES);
        g_string_append_c(out, '\n');
    }
}
