#include "conformance/names.h"

#include "base/json_text.h"
#include "base/template.h"
#include "wire/entry.h"

struct names {
    const struct journal *journal;
    struct names *outer;
    GHashTable *by_text;
    const char *topic;
};

static void links_free(void *links)
{
    if (links)
        g_array_unref(links);
}

static void name_free(void *data)
{
    struct name *name = data;
    g_free(name->object);
    g_array_unref(name->things);
    g_clear_pointer(&name->links, g_ptr_array_unref);
    g_free(name);
}

struct names *names_new(const struct journal *journal, struct names *outer)
{
    struct names *names = g_new0(struct names, 1);
    names->journal = journal;
    names->outer = outer;
    names->by_text = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, name_free);
    return names;
}

void names_free(struct names *names)
{
    g_hash_table_unref(names->by_text);
    g_free(names);
}

void names_prefer_topic(struct names *names, const char *topic)
{
    names->topic = topic;
}

bool names_check_new(const struct names *names, const struct node *as, GError **error)
{
    if (!node_is(as, NODE_SCALAR))
        return true;
    if (!*as->text || strpbrk(as->text, "[].${}") || g_str_equal(as->text, "n"))
        return node_fail(
            as, error, "\"%s\" cannot be a name: it must not be empty or n, or hold any of []{}.$", as->text);
    if (g_hash_table_contains(names->by_text, as->text))
        return node_fail(as, error, "the name \"%s\" has been given already", as->text);
    return true;
}

struct name *names_add(struct names *names, const char *text)
{
    struct name *name = g_new0(struct name, 1);
    name->things = g_array_new(FALSE, FALSE, sizeof(struct thing));
    name->from = names->journal ? journal_last(names->journal) : 0;
    g_hash_table_insert(names->by_text, g_strdup(text), name);
    return name;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void refuse_name(const struct names *names, const char *text, const struct node *at, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (; names; names = names->outer) {
        GHashTableIter each;
        void *key;
        g_hash_table_iter_init(&each, names->by_text);
        while (g_hash_table_iter_next(&each, &key, NULL))
            g_ptr_array_add(known, key);
    }
    if (known->len == 0) {
        node_fail(at, error, "unknown name \"%s\"; no earlier step has given one with `as`", text);
        return;
    }
    g_ptr_array_sort(known, compare_texts);
    g_ptr_array_add(known, NULL);
    node_fail_unknown(at, error, "name", text, (const char *const *)known->pdata);
}

bool names_pick(struct names *names, const char *text, const struct node *at, struct pick *pick,
                GError **error)
{
    size_t length = strcspn(text, "[");
    g_autofree char *word = g_strndup(text, length);
    struct name *name = NULL;
    for (const struct names *scope = names; scope && !name; scope = scope->outer)
        name = g_hash_table_lookup(scope->by_text, word);
    if (!name) {
        if (error)
            refuse_name(names, word, at, error);
        return false;
    }
    *pick = (struct pick){name, 0, name->count};
    if (!text[length])
        return true;

    char *end;
    guint64 number = g_ascii_strtoull(text + length + 1, &end, 10);
    if (!g_str_equal(end, "]") || number < 1 || number > name->count)
        return node_fail(at, error, "there is no %s: \"%s\" runs from %s[1] to %s[%zu]", text, word, word,
                         word, name->count);
    *pick = (struct pick){name, number - 1, 1};
    return true;
}

/* Things by record ID or event number, as pointers into the name's array. */
static GHashTable *index_things(const struct name *name)
{
    GHashTable *index = name->records ? g_hash_table_new(g_str_hash, g_str_equal)
                                      : g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < name->things->len; i++) {
        struct thing *thing = &g_array_index(name->things, struct thing, i);
        g_hash_table_insert(index, name->records ? (void *)thing->id : (void *)&thing->event, thing);
    }
    return index;
}

static bool add_link(struct name *name, const struct thing *thing, struct event_link link)
{
    if (!thing)
        return false;
    void **links = &name->links->pdata[thing - &g_array_index(name->things, struct thing, 0)];
    if (!*links)
        *links = g_array_new(FALSE, FALSE, sizeof link);
    g_array_append_val(*links, link);
    return true;
}

static bool link_entry(struct name *name, GHashTable *index, struct span entry, int64_t seq)
{
    struct event_link link = {.seq = seq};
    span_integer(span_get(entry, "event"), &link.event);
    if (!name->records)
        return add_link(name, g_hash_table_lookup(index, &link.event), link);

    bool found = false;
    for (struct span_walk ids = span_walk(span_get(entry, "recordIds")); span_next(&ids);) {
        g_autofree char *id = span_text(ids.value);
        found |= id && add_link(name, g_hash_table_lookup(index, id), link);
    }
    return found;
}

/* A step's events end at the next step; those of a late commit, at the first step after them. */
static void find_links(const struct journal *journal, struct name *name)
{
    g_autoptr(GHashTable) index = index_things(name);
    bool found = false;
    name->links = g_ptr_array_new_with_free_func(links_free);
    g_ptr_array_set_size(name->links, (gint)name->things->len);

    for (int64_t seq = MAX(name->from + 1, journal_first(journal)); seq <= journal_last(journal); seq++) {
        const char *kind = journal_kind(journal, seq);
        if (g_str_equal(kind, ENTRY_STEP) && (found || !name->late))
            return;
        if (g_str_equal(kind, ENTRY_PUBLISHED))
            found |= link_entry(name, index, journal_span(journal, seq), seq);
    }
    if (!found)
        g_clear_pointer(&name->links, g_ptr_array_unref);
}

const GArray *names_links(struct names *names, struct name *name, size_t index)
{
    if (!name->links)
        find_links(names->journal, name);
    return name->links && index < name->links->len ? name->links->pdata[index] : NULL;
}

int64_t names_event_seq(struct names *names, const struct pick *pick)
{
    const GArray *links = names_links(names, pick->name, pick->first);
    if (!links)
        return 0;
    for (guint i = 1; i < links->len; i++) {
        g_autoptr(json_t) entry =
            journal_parse(names->journal, g_array_index(links, struct event_link, i).seq);
        if (json_lists(json_object_get(entry, "topics"), names->topic))
            return g_array_index(links, struct event_link, i).seq;
    }
    return g_array_index(links, struct event_link, 0).seq;
}

static bool append_attribute(struct names *names, const struct pick *pick, const char *attribute,
                             GString *out)
{
    const struct thing *thing = &g_array_index(pick->name->things, struct thing, pick->first);
    if (g_str_equal(attribute, "id") && pick->name->records) {
        g_string_append(out, thing->id);
        return true;
    }
    if (g_str_equal(attribute, "replayId") && !pick->name->records) {
        jw_append_integer(out, thing->replay_id);
        return true;
    }
    g_autoptr(json_t) entry = journal_parse(names->journal, names_event_seq(names, pick));
    const json_t *value = entry ? template_path(entry, attribute) : NULL;
    if (!value)
        return false;
    g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value)) : jw_dump(value);
    g_string_append(out, text);
    return true;
}

bool names_append(struct names *names, const char *reference, const struct node *at, GString *out,
                  GError **error)
{
    const char *dot = strchr(reference, '.');
    g_autofree char *text = dot ? g_strndup(reference, (size_t)(dot - reference)) : g_strdup(reference);
    struct pick pick;
    if (!names_pick(names, text, at, &pick, error))
        return false;
    if (pick.count != 1)
        return node_fail(at, error, "\"%s\" stands for %zu; pick one, as in %s[1]", text, pick.count, text);
    if (!names->journal) {
        g_string_append_c(out, '1');
        return true;
    }
    const char *attribute = dot ? dot + 1 : pick.name->created ? "id" : "replayId";
    return append_attribute(names, &pick, attribute, out) ||
           node_fail(at, error, "\"%s\" has no %s: it raised no such event", text, attribute);
}

struct expansion {
    struct names *names;
    size_t n;
    bool is_guessed;
};

/* `${a[n]}` pairs the things of one step with those of another. */
static bool look_up(const char *reference, const struct node *at, GString *out, void *data, GError **error)
{
    const struct expansion *expansion = data;
    g_autofree char *counter = g_strdup_printf("[%zu]", expansion->n);
    if (g_str_equal(reference, "n")) {
        jw_append_integer(out, (int64_t)expansion->n);
        return expansion->n > 0 ||
               node_fail(at, error, "${n} counts only in a step that writes or publishes");
    }
    g_autoptr(GString) numbered = g_string_new(reference);
    g_string_replace(numbered, "[n]", counter, 1);
    return names_append(expansion->names, numbered->str, at, out, error);
}

struct node *names_expand(struct names *names, const struct node *tree, size_t n, GError **error)
{
    return template_expand_tree(tree, look_up, &(struct expansion){names, n}, error);
}

static bool is_inside_quotes(const char *soql)
{
    bool inside = false;
    for (; *soql; soql++) {
        inside ^= *soql == '\'';
        soql += *soql == '\\' && soql[1];
    }
    return inside;
}

static bool look_up_for_soql(const char *reference, const struct node *at, GString *out, void *data,
                             GError **error)
{
    struct expansion *expansion = data;
    g_autoptr(GString) value = g_string_new(NULL);
    bool is_quoted = is_inside_quotes(out->str), is_checking = !expansion->names->journal;
    if (!look_up(reference, at, value, data, error))
        return false;
    expansion->is_guessed |= is_checking && !is_quoted;
    g_string_replace(value, "\\", "\\\\", 0);
    g_string_replace(value, "'", "\\'", 0);
    g_string_append(out, is_checking && is_quoted ? "000000000000000AAA" : value->str);
    return true;
}

struct node *names_expand_soql(struct names *names, const struct node *soql, bool *is_guessed, GError **error)
{
    struct expansion expansion = {.names = names};
    g_autoptr(GString) text = g_string_new(NULL);
    if (!template_expand(soql, look_up_for_soql, &expansion, text, error))
        return NULL;
    if (is_guessed)
        *is_guessed = expansion.is_guessed;
    return node_new_scalar(text->str, true, soql);
}
