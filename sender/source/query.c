/* Schedule Processing: runs the saved query of a SKYVVA Interface, and makes a message of each page or group.
 *
 * Invariants:
 * 1. One page is held at a time, however many rows there are. None of it is sent until its child lists are
 * whole.
 * 2. Every run is reported once, and as completed only if its last page and every child list were read.
 * Messages that fail in the flow are counted apart, and do not stop it.
 * 3. Nothing is retried within a run: the next one repeats the whole query. */
#include "sender/receiver/interface_query.h"
#include "sender/source/page.h"
#include "sender/source/soql_call.h"
#include "sender/source/source.h"

struct query_source {
    struct channel *channel;
    char *soql; /* read at the first run, and kept until the channel stops */

    bool running, pumping;
    struct login_call *call;
    struct page page;
    char *page_url; /* the one that `page` came from, if it is not the first */
    bool read_a_page;
    char *problem; /* why this run cannot go on */
    unsigned in_flight;
    struct run_tally tally;
    GString *json;
};

static void pump(struct query_source *query);

static void fail_run(struct query_source *query, const char *code, const char *text)
{
    channel_report(query->channel, ERROR_POLLING, code, "%s", text);
    query->problem = g_strdup(text);
    page_clear(&query->page);
    pump(query);
}

static void end_run(struct query_source *query, const char *problem)
{
    g_assert(query->running && (problem || !query->page.has_records));
    const char *status = query->read_a_page ? "incomplete" : "failed";
    channel_report_run(query->channel, problem ? status : "completed", &query->tally, problem);
    const struct sender_env *env = query->channel->env.sender;
    if (problem && env->on_owed)
        env->on_owed(query->channel->settings, query->soql, env->data);
    query->running = query->read_a_page = false;
    query->tally = (struct run_tally){0};
    page_clear(&query->page);
    g_clear_pointer(&query->page_url, g_free);
    g_clear_pointer(&query->problem, g_free);
}

/* Pages. */

static void refuse_reply(struct query_source *query, const char *problem)
{
    g_autofree char *text = g_strconcat("BAD_RESPONSE: ", problem, NULL);
    fail_run(query, "BAD_RESPONSE", text);
}

static void on_children(const struct login_reply *reply, void *user);

static void complete_page(struct query_source *query)
{
    const char *url = children_missing(&query->page.children);
    if (url) {
        query->call = soql_call_get(query->channel, url, on_children, query);
        return;
    }
    query->read_a_page = true;
    pump(query);
}

static void on_children(const struct login_reply *reply, void *user)
{
    struct query_source *query = user;
    query->call = NULL;
    if (reply->code) {
        g_autofree char *text = g_strconcat(reply->error, " (while reading the rest of a child list)", NULL);
        fail_run(query, reply->code, text);
        return;
    }
    const char *problem = children_add(&query->page.children, reply->body, reply->body_size);
    if (problem)
        refuse_reply(query, problem);
    else
        complete_page(query);
}

static void on_page(const struct login_reply *reply, void *user)
{
    struct query_source *query = user;
    struct page *page = &query->page;
    query->call = NULL;
    if (reply->code)
        fail_run(query, reply->code, reply->error);
    else if (!page_read(page, reply->body, reply->body_size) ||
             (query->page_url && g_strcmp0(page->next_url, query->page_url) == 0))
        refuse_reply(query, page->problem ? page->problem : "the org did not answer with a page of records");
    else
        complete_page(query);
}

static void send_group(struct query_source *query)
{
    struct channel *channel = query->channel;
    g_autoptr(GString) rows = channel->traced ? g_string_new(NULL) : NULL;
    size_t count =
        page_write(&query->page, query->json, channel->settings->package_size, channel->settings->xml, rows);
    struct channel_message *accepted = channel_accept(
        channel, &(struct source_message){.json = query->json, .xml_root = "QueryResult", .rows = rows});
    if (!accepted)
        return;
    query->in_flight++;
    query->tally.records += (int64_t)count;
    query->tally.messages++;
    channel_launch(accepted);
}

static void pump(struct query_source *query)
{
    struct channel *channel = query->channel;
    if (query->pumping || children_missing(&query->page.children))
        return;
    query->pumping = true;
    while (query->page.has_records && channel_has_room(channel))
        send_group(query);
    query->pumping = false;

    if (!query->page.has_records && query->page.next_url) {
        g_free(query->page_url);
        query->page_url = g_steal_pointer(&query->page.next_url);
        page_clear(&query->page);
        query->call = soql_call_get(channel, query->page_url, on_page, query);
    }
    if (query->running && !query->call && !query->page.has_records && query->in_flight == 0)
        end_run(query, query->problem);
    if (!query->running && channel->phase == CHANNEL_STOPPING)
        channel_source_stopped(channel);
}

static void run_query(struct query_source *query)
{
    const struct settings *settings = query->channel->settings;
    query->call = soql_call_query(query->channel, settings->api_version,
                                  settings->query_all ? "queryAll" : "query", query->soql, on_page, query);
}

/* The Interface. */

static void refuse_interface(struct query_source *query, const char *code, const char *problem)
{
    const struct settings *settings = query->channel->settings;
    g_autofree char *text = g_strdup_printf("%s: the Interface \"%s\" of the Integration \"%s\" %s", code,
                                            settings->interface, settings->integration, problem);
    fail_run(query, code, text);
}

static void on_interface(const struct login_reply *reply, void *user)
{
    struct query_source *query = user;
    query->call = NULL;
    struct span result = span_parse(reply->body, reply->body_size), interface = soql_call_first(result);
    g_autofree char *soql = span_text(span_get(interface, SKYVVA "Query__c"));
    if (reply->code) {
        fail_run(query, reply->code, reply->error);
    } else if (span_kind(span_get(result, "records")) != '[') {
        refuse_interface(query, "BAD_RESPONSE", "could not be read: the org did not answer with records");
    } else if (!interface.size) {
        refuse_interface(query, "INTERFACE_NOT_FOUND", "does not exist");
    } else if (!span_is(span_get(interface, SKYVVA "Status__c"), "Deployed")) {
        refuse_interface(query, "INTERFACE_NOT_DEPLOYED", "is not Deployed");
    } else if (!soql || !*g_strstrip(soql)) {
        refuse_interface(query, "INTERFACE_WITHOUT_QUERY", "has no saved query");
    } else {
        query->soql = g_steal_pointer(&soql);
        channel_log(query->channel, LOG_INFO, "The Interface %s has the query %s",
                    query->channel->settings->interface, query->soql);
        run_query(query);
    }
}

/* Assumption: the adapter finds the saved query by this lookup. */
static void look_up_interface(struct query_source *query)
{
    const struct settings *settings = query->channel->settings;
    g_autofree char *path =
        interface_query_path(query->channel->env.login, "Id, Name, " SKYVVA "Query__c, " SKYVVA "Status__c",
                             settings->integration, settings->interface);
    query->call = soql_call_get(query->channel, path, on_interface, query);
}

/* As a source. */

static void *query_start(struct channel *channel, GError **error)
{
    struct query_source *query = g_new(struct query_source, 1);
    *query = (struct query_source){channel, .json = g_string_new(NULL)};
    channel_ready(channel);
    return query;
}

static void query_fire(void *source)
{
    struct query_source *query = source;
    if (query->running) {
        channel_report_run(query->channel, "skipped", &(struct run_tally){0}, "The last run has not ended");
        return;
    }
    g_assert(!query->call && query->in_flight == 0);
    query->running = true;
    if (query->soql)
        run_query(query);
    else
        look_up_interface(query);
}

static void query_finished(void *source, const char *key, bool completed)
{
    struct query_source *query = source;
    query->in_flight--;
    query->tally.failed_messages += !completed;
    pump(query);
}

static void query_stop(void *source)
{
    struct query_source *query = source;
    if (!query->problem && (query->call || query->page.has_records))
        query->problem = g_strdup("The channel was stopped during the run");
    g_clear_pointer(&query->call, login_call_cancel);
    page_clear(&query->page);
    pump(query);
}

static void query_destroy(void *source)
{
    struct query_source *query = source;
    login_call_cancel(query->call);
    if (query->running)
        end_run(query, "The channel was killed during the run");
    g_string_free(query->json, true);
    g_free(query->soql);
    g_free(query);
}

static void query_tell_unread(void *source, sender_owed_fn *tell, void *data)
{
    const struct query_source *query = source;
    if (query->call || query->page.has_records || query->problem)
        tell(query->channel->settings, query->soql, data);
}

const struct source_kind query_source = {.start = query_start,
                                         .fire = query_fire,
                                         .finished = query_finished,
                                         .stop = query_stop,
                                         .destroy = query_destroy,
                                         .tell_unread = query_tell_unread};
