/* A subscription's filter is a SOQL condition in disguise: `=` alone, with `&` meaning OR. It is applied to
 * the event as published, so that a replay is filtered as the live stream was. */
#include "sim/streaming/view.h"

#include "base/instant.h"
#include "base/jw.h"
#include "base/loop.h"
#include "sim/auth/auth.h"
#include "sim/streaming/internal.h"

struct topic_view {
    struct loop *loop;
    GPtrArray *visible; /* const struct field *, as is the next */
    GPtrArray *hidden;
    struct soql_tree *tree; /* NULL without a filter, as is the next */
    struct soql_predicate *predicate;
};

void topic_view_free(struct topic_view *view)
{
    if (!view)
        return;
    g_clear_pointer(&view->predicate, soql_predicate_free);
    g_clear_pointer(&view->tree, soql_tree_free);
    g_ptr_array_unref(view->hidden);
    g_ptr_array_unref(view->visible);
    g_free(view);
}

static char *as_soql(const char *filter)
{
    GString *soql = g_string_new(NULL);
    bool quoted = false;
    for (const char *at = filter; *at; at++) {
        if (*at == '&' && !quoted) {
            g_string_append(soql, " OR ");
            continue;
        }
        quoted ^= *at == '\'';
        if (*at == '\\' && at[1])
            g_string_append_c(soql, *at++);
        g_string_append_c(soql, *at);
    }
    return g_string_free(soql, false);
}

static bool goes_beyond_filters(const struct soql_condition *condition, void *data)
{
    return condition->op != SOQL_EQUAL && condition->op != SOQL_OR;
}

static bool describe(const char *path, struct soql_column *column, void *data, GError **error)
{
    const struct topic_view *view = data;
    for (guint i = 0; i < view->visible->len; i++) {
        const struct field *field = view->visible->pdata[i];
        if (g_ascii_strcasecmp(field->name, path) == 0 && field_is_stored(field)) {
            *column = (struct soql_column){soql_kind_of(field), field};
            return true;
        }
    }
    return sf_fail_about(error, SF_BAYEUX_BAD_FIELDS, path);
}

/* Assumption: a filter may name only selected fields, and any other mistake in it reads as an unknown
 * channel. */
static bool read_filter(struct topic_view *view, const char *name, const char *filter, GError **error)
{
    g_autofree char *soql = as_soql(filter);
    g_autoptr(GError) refusal = NULL;
    view->tree = soql_parse_condition(soql, NULL);
    if (view->tree && !soql_condition_any(view->tree->condition, goes_beyond_filters, NULL))
        view->predicate =
            soql_predicate_new(view->tree, view->tree->condition, name, describe, view, &refusal);
    if (view->predicate)
        return true;
    if (refusal && refusal->code == SF_BAYEUX_BAD_FIELDS)
        return sf_fail(error, SF_BAYEUX_BAD_FIELDS, "%s", refusal->message);
    return sf_fail_about(error, SF_BAYEUX_NO_SUCH_CHANNEL, name);
}

static bool check_access(const struct push_topic *topic, const struct auth_user *user, GError **error)
{
    if (!auth_can(user, PUSH_TOPIC, AUTH_READ))
        return sf_refuse(error, SF_BAYEUX_NO_STREAMING);
    if (!auth_can(user, topic->object->name, AUTH_READ))
        return sf_refuse(error, SF_BAYEUX_NO_ENTITY_ACCESS);
    for (guint i = 0; i < topic->filtered->len; i++) {
        const struct field *field = topic->filtered->pdata[i];
        if (!auth_can_field(user, topic->object->name, field->name, AUTH_READ))
            return sf_refuse(error, SF_BAYEUX_NO_FIELD_ACCESS);
    }
    return true;
}

static struct topic_view *view_new(struct loop *loop, const struct push_topic *topic,
                                   const struct auth_user *user)
{
    struct topic_view *view = g_new(struct topic_view, 1);
    *view = (struct topic_view){.loop = loop, .visible = g_ptr_array_new(), .hidden = g_ptr_array_new()};
    for (guint i = 0; i < topic->selected->len; i++) {
        struct field *field = topic->selected->pdata[i];
        bool visible = auth_can_field(user, topic->object->name, field->name, AUTH_READ);
        g_ptr_array_add(visible ? view->visible : view->hidden, field);
    }
    return view;
}

static bool check_name(const struct streaming *streaming, const char *name, GError **error)
{
    for (guint i = 0; i < streaming->channels->len; i++) {
        const struct streaming_channel *channel = streaming->channels->pdata[i];
        if (g_str_has_prefix(name, "/u/") && g_ascii_strcasecmp(channel->name, name) == 0 &&
            !g_str_equal(channel->name, name))
            return sf_refuse(error, SF_BAYEUX_CHANNEL_CASE);
    }
    return !strchr(name, '?') || sf_fail_about(error, SF_BAYEUX_NO_SUCH_CHANNEL, name);
}

bool topic_view_open(struct streaming *streaming, const char *name, const struct auth_user *user,
                     struct topic_view **view, GError **error)
{
    const char *filter = strchr(name, '?');
    g_autofree char *bare = g_strndup(name, strcspn(name, "?"));
    const struct streaming_channel *channel = streaming_find(streaming, bare);
    if (channel && channel->fault)
        return sf_fail_about(error, SF_BAYEUX_BAD_FIELDS, sf_blamed(channel->fault));
    if (!channel || !channel->topic)
        return check_name(streaming, name, error);
    if (!check_access(channel->topic, user, error))
        return false;
    *view = view_new(streaming->env.loop, channel->topic, user);
    bool sound = !filter || read_filter(*view, name, filter + 1, error);
    if (!sound || (!filter && (*view)->hidden->len == 0))
        g_clear_pointer(view, topic_view_free);
    return sound;
}

static struct soql_value fetch(const void *handle, void *sobject)
{
    const struct field *field = handle;
    const json_t *json = json_object_get(sobject, field->name);
    const char *text = json_string_value(json);
    if (field_kind(field) == VALUE_TEXT)
        return (struct soql_value){.null = !text, .text = text};
    if (!text)
        return (struct soql_value){.null = !json || json_is_null(json),
                                   .number = json_is_true(json) ? 1 : json_number_value(json)};
    g_autofree char *instant = g_strconcat(field->type == FIELD_TIME ? "1970-01-01T" : "", text, NULL);
    int64_t ms = 0;
    bool known = instant_parse_date(instant, &ms) || instant_parse(instant, &ms);
    return (struct soql_value){.null = !known, .number = (double)ms};
}

bool topic_view_accepts(const struct topic_view *view, const char *data)
{
    if (!view->predicate)
        return true;
    g_autoptr(json_t) json = json_loads(data, 0, NULL);
    return soql_predicate_matches(view->predicate, fetch, json_object_get(json, "sobject"),
                                  loop_calendar_ms(view->loop));
}

void topic_view_trim(const struct topic_view *view, GString *out, size_t start)
{
    g_autoptr(json_t) json =
        view->hidden->len ? json_loadb(out->str + start, out->len - start, 0, NULL) : NULL;
    if (!json)
        return;
    for (guint i = 0; i < view->hidden->len; i++)
        json_object_del(json_object_get(json, "sobject"),
                        ((const struct field *)view->hidden->pdata[i])->name);
    g_string_truncate(out, start);
    jw_json(out, json);
}
