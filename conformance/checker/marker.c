#include "conformance/checker/marker.h"

#include "conformance/checker/model.h"
#include "wire/record_id.h"
#include "wire/replay_id.h"

#define BASE64_DIGITS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

/* A shorter run may be a word or a record ID that decodes to text by chance. */
enum { SHORTEST_BASE64 = 20 };

struct marker_index {
    GHashTable *items; /* a marker, an ID, or "TRANSACTION RECORD" -> the items that it stands for */
    GHashTable *transactions, *records; /* sets */
    GHashTable *origins;                /* a marker -> the transaction that first carried it, if one did */
    GPtrArray *undecodable;             /* items */
};

/* Reads `letters` in either case, and at least one digit after them. */
static const char *skip_part(const char *text, const char *letters)
{
    size_t length = strlen(letters);
    if (!text || g_ascii_strncasecmp(text, letters, length) != 0 || !g_ascii_isdigit(text[length]))
        return NULL;
    return text + length + strspn(text + length, "0123456789");
}

const char *marker_find(const char *text, size_t *length)
{
    for (; (text = strpbrk(text, "mM")); text++) {
        const char *end = skip_part(skip_part(skip_part(text, "mk"), "s"), "n");
        if (end && g_ascii_tolower(*end) == 'x') {
            *length = (size_t)(end + 1 - text);
            return text;
        }
    }
    return NULL;
}

static bool is_text(const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (g_ascii_iscntrl(bytes[i]) && !g_ascii_isspace(bytes[i]))
            return false;
    return g_utf8_validate_len(bytes, length, NULL);
}

/* Returns whether the digits stand for text, which is then appended. */
static bool append_decoded(GString *out, const char *digits, size_t count)
{
    g_autofree char *padded = g_strdup_printf("%.*s%.*s", (int)count, digits, (int)(-count % 4), "===");
    gsize length;
    g_base64_decode_inplace(padded, &length);
    if (!is_text(padded, length))
        return false;
    g_string_append_len(out, padded, (gssize)length);
    return true;
}

char *marker_undo_base64(const char *text)
{
    GString *out = g_string_new(NULL);
    while (*text) {
        size_t count = strspn(text, BASE64_DIGITS);
        if (count >= SHORTEST_BASE64 && append_decoded(out, text, count)) {
            text += count + strspn(text + count, "=");
            continue;
        }
        count += strcspn(text + count, BASE64_DIGITS);
        g_string_append_len(out, text, (gssize)count);
        text += count;
    }
    return g_string_free(out, false);
}

struct marker_index *marker_index_new(void)
{
    struct marker_index *index = g_new(struct marker_index, 1);
    index->undecodable = g_ptr_array_new();
    index->items = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    index->transactions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    index->records = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    index->origins = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return index;
}

void marker_index_free(struct marker_index *index)
{
    g_hash_table_unref(index->items);
    g_hash_table_unref(index->transactions);
    g_hash_table_unref(index->records);
    g_hash_table_unref(index->origins);
    g_ptr_array_unref(index->undecodable);
    g_free(index);
}

/* Takes `key`. */
static void add_key(struct marker_index *index, char *key, struct item *item)
{
    GPtrArray *items = g_hash_table_lookup(index->items, key);
    if (items)
        g_free(key);
    else
        g_hash_table_insert(index->items, key, items = g_ptr_array_sized_new(1));
    g_ptr_array_add(items, item);
}

/* A later change, such as an undelete, can carry a record's old marker, which does not then stand for it. */
static bool add_markers(struct marker_index *index, struct item *item, const char *transaction, json_t *value)
{
    bool marked = false;
    size_t length;
    const char *text = json_string_value(value);
    for (; text && (text = marker_find(text, &length)); text += length) {
        g_autofree char *marker = g_ascii_strdown(text, (gssize)length);
        const char *origin = transaction ? g_hash_table_lookup(index->origins, marker) : NULL;
        if (origin && strcmp(origin, transaction) != 0)
            continue;
        if (transaction && !origin)
            g_hash_table_insert(index->origins, g_strdup(marker), g_strdup(transaction));
        add_key(index, g_steal_pointer(&marker), item);
        marked = true;
    }
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        marked |= add_markers(index, item, transaction, member);
    return marked;
}

bool marker_index_add(struct marker_index *index, struct item *item, const json_t *entry)
{
    const char *transaction = json_text(entry, "transactionKey");
    bool marked = add_markers(index, item, transaction, json_object_get(entry, "payload"));
    for (unsigned i = 0; i < item->record_count; i++) {
        char *record = g_strndup(item->record_ids[i], RECORD_ID_SHORT_LENGTH);
        if (transaction)
            add_key(index, g_strconcat(transaction, " ", record, NULL), item);
        g_hash_table_add(index->records, record);
    }
    if (transaction)
        g_hash_table_add(index->transactions, g_strdup(transaction));
    if (!item->decodes)
        g_ptr_array_add(index->undecodable, item);
    if (marked || (transaction && item->decodes))
        return marked;
    add_key(index, g_strdup(item->replay_id), item);
    if (item->event_id)
        add_key(index, g_strdup(item->event_id), item);
    return false;
}

static void look_up(const struct marker_index *index, const char *key, struct marker_matches *matches)
{
    GPtrArray *items = g_hash_table_lookup(index->items, key);
    if (items)
        g_ptr_array_extend(matches->items, items, NULL, NULL);
}

static bool is_word_character(char c)
{
    return g_ascii_isalnum(c) || c == '-';
}

static void read_word(const struct marker_index *index, GString *word, GPtrArray *markers,
                      GPtrArray *transactions, struct marker_matches *matches)
{
    size_t length;
    const char *marker = marker_find(word->str, &length);
    if (!marker)
        look_up(index, word->str, matches);
    for (; marker; marker = marker_find(marker + length, &length))
        g_ptr_array_add(markers, g_ascii_strdown(marker, (gssize)length));
    char *known = g_hash_table_lookup(index->transactions, word->str);
    if (known && !g_ptr_array_find(transactions, known, NULL))
        g_ptr_array_add(transactions, known);
    if (word->len == RECORD_ID_LENGTH)
        g_string_truncate(word, RECORD_ID_SHORT_LENGTH);
    known = g_hash_table_lookup(index->records, word->str);
    if (known)
        g_hash_table_add(matches->records, known);
}

static void look_up_changes(const struct marker_index *index, const char *transaction,
                            struct marker_matches *matches)
{
    GHashTableIter records;
    void *record;
    g_hash_table_iter_init(&records, matches->records);
    while (g_hash_table_iter_next(&records, &record, NULL)) {
        g_autofree char *key = g_strconcat(transaction, " ", record, NULL);
        look_up(index, key, matches);
    }
}

/* Whether the text is about other transactions, and has the marker only because its record still does. */
static bool is_left_over(const struct marker_index *index, const char *marker, GPtrArray *transactions)
{
    const char *origin = g_hash_table_lookup(index->origins, marker);
    return origin && transactions->len > 0 &&
           !g_ptr_array_find_with_equal_func(transactions, origin, g_str_equal, NULL);
}

/* To a Pub/Sub consumer a replay ID is only bytes, which it may write in base64, in hexadecimal or as one
 * number. Its short form is the beginning of its long one. */
static bool has_replay_bytes(const char *text, const struct item *item)
{
    int64_t position = g_ascii_strtoll(item->replay_id, NULL, 10);
    uint8_t bytes[REPLAY_ID_LONG];
    replay_id_encode(position, bytes);
    g_autofree char *base64 = g_strdelimit(g_base64_encode(bytes, REPLAY_ID_SHORT), "=", '\0');
    g_autofree char *hex = g_strdup_printf("%016" G_GINT64_MODIFIER "x", position);
    g_autofree char *number = g_strdup_printf("\\b%" G_GUINT64_FORMAT "\\b",
                                              (uint64_t)position << 8 * (REPLAY_ID_LONG - REPLAY_ID_SHORT));
    return strstr(text, base64) || strcasestr(text, hex) ||
           g_regex_match_simple(number, text, G_REGEX_RAW, 0);
}

/* An escape such as %2C or \n is no part of the word that follows it. 0 if none is at `text`. */
static size_t escape_length(const char *text)
{
    if (text[0] == '%')
        return g_ascii_isxdigit(text[1]) && g_ascii_isxdigit(text[2]) ? strlen("%2C") : 0;
    if (text[0] != '\\' || !text[1] || !strchr("nrtu", text[1]))
        return 0;
    return text[1] == 'u' ? strnlen(text, strlen("\\u0022")) : strlen("\\n");
}

void marker_index_search(const struct marker_index *index, const char *text, struct marker_matches *matches)
{
    g_autoptr(GString) word = g_string_new(NULL);
    g_autoptr(GPtrArray) markers = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) transactions = g_ptr_array_new();
    *matches = (struct marker_matches){g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal)};
    g_autofree char *plain = marker_undo_base64(text);
    for (const char *at = plain; *at; at += MAX(escape_length(at), *at != '\0')) {
        for (g_string_truncate(word, 0); is_word_character(*at); at++)
            g_string_append_c(word, *at);
        if (word->len > 0)
            read_word(index, word, markers, transactions, matches);
    }
    for (unsigned i = 0; i < index->undecodable->len; i++)
        if (has_replay_bytes(plain, index->undecodable->pdata[i]))
            g_ptr_array_add(matches->items, index->undecodable->pdata[i]);
    for (unsigned i = 0; i < markers->len; i++)
        if (!is_left_over(index, markers->pdata[i], transactions))
            look_up(index, markers->pdata[i], matches);
    for (unsigned i = 0; i < transactions->len; i++)
        look_up_changes(index, transactions->pdata[i], matches);
}

void marker_index_add_marked_records(const struct marker_index *index, struct marker_matches *matches)
{
    for (unsigned i = 0; i < matches->items->len; i++) {
        const struct item *item = matches->items->pdata[i];
        if (item->record_count != 1)
            continue;
        g_autofree char *short_id = g_strndup(item->record_ids[0], RECORD_ID_SHORT_LENGTH);
        char *known = g_hash_table_lookup(index->records, short_id);
        if (known)
            g_hash_table_add(matches->records, known);
    }
}

bool marker_matches_record(const struct marker_matches *matches, const char *record_id)
{
    char short_id[RECORD_ID_SHORT_LENGTH + 1];
    g_strlcpy(short_id, record_id, sizeof short_id);
    return g_hash_table_contains(matches->records, short_id);
}

void marker_matches_clear(struct marker_matches *matches)
{
    g_ptr_array_unref(matches->items);
    g_hash_table_unref(matches->records);
}
