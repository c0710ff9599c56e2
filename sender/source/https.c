/* A channel whose messages are POSTed to it. The endpoint does the work; this gives it a channel's life. */
#include "sender/source/source.h"

enum { BUSY_CHECK_MS = 100 };

struct https {
    struct channel *channel;
    struct endpoint *endpoint;
    struct timer busy_check;
};

static void *https_start(struct channel *channel, GError **error)
{
    const struct settings *settings = channel->settings;
    const struct sender_env *env = channel->env.sender;
    const struct credential *caller =
        settings->https_alias ? credentials_find(env->credentials, settings->https_alias) : NULL;
    struct endpoint_options options = {
        .channel = settings->name,
        .path = settings->https_path,
        .port = env->simulated ? 0 : settings->https_port,
        .user = caller ? caller->user : NULL,
        .password = caller ? caller->password : NULL,
        .certificate = env->certificate,
    };
    struct endpoint *endpoint = endpoint_new(channel->env.flow, channel->loop, &options, error);
    if (!endpoint)
        return NULL;
    if (!env->simulated)
        channel_log(channel, LOG_INFO, "Listening on %s://" ENDPOINT_ADDRESS ":%d%s",
                    env->certificate ? "https" : "http", endpoint_options(endpoint)->port,
                    endpoint_options(endpoint)->path);
    channel_ready(channel);
    struct https *https = g_new(struct https, 1);
    *https = (struct https){channel, endpoint};
    return https;
}

static void https_stop(void *source)
{
    struct https *https = source;
    endpoint_drain(https->endpoint);
    if (endpoint_is_busy(https->endpoint))
        timer_start(https->channel->loop, &https->busy_check, BUSY_CHECK_MS, https_stop, https);
    else
        channel_source_stopped(https->channel);
}

static void https_destroy(void *source)
{
    struct https *https = source;
    timer_stop(&https->busy_check);
    endpoint_free(https->endpoint);
    g_free(https);
}

const struct source_kind https_source = {.start = https_start, .stop = https_stop, .destroy = https_destroy};

struct endpoint *https_endpoint(const struct channel *channel)
{
    return channel->kind == &https_source ? ((struct https *)channel->source)->endpoint : NULL;
}
