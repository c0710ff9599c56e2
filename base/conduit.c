#include "base/conduit.h"

#include "base/jw.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

/* The cheapest cipher first. */
#define PRIORITIES "NORMAL:%SERVER_PRECEDENCE:-CIPHER-ALL:+AES-128-GCM:+AES-256-GCM:+CHACHA20-POLY1305"

enum { READ_BYTES = 1 << 16, RECORD_BYTES = 1 << 14, KEPT_BUFFER_BYTES = 1 << 16 };

struct conduit {
    int fd;
    struct watch *watch;
    gnutls_session_t tls;
    bool ready;     /* the handshake, if there is one, is over */
    GString *plain; /* not yet encrypted, so that small frames share a record */
    GString *wire;  /* not yet taken by the socket */
    size_t wire_sent;
    const struct conduit_callbacks *callbacks;
    void *data;
    const uint8_t *unread; /* what GnuTLS has yet to pull of the last read */
    size_t unread_length;
};

static ssize_t on_tls_push(void *data, const void *bytes, size_t length)
{
    jw_append(((struct conduit *)data)->wire, bytes, length);
    return (ssize_t)length;
}

static ssize_t on_tls_pull(void *data, void *buffer, size_t room)
{
    struct conduit *conduit = data;
    size_t length = MIN(room, conduit->unread_length);
    if (length == 0) {
        gnutls_transport_set_errno(conduit->tls, EAGAIN);
        return -1;
    }
    memcpy(buffer, conduit->unread, length);
    conduit->unread += length;
    conduit->unread_length -= length;
    return (ssize_t)length;
}

/* Gives GnuTLS all of the bytes; it keeps a record that is not yet whole. False once the connection is over.
 */
static bool decrypt(struct conduit *conduit, const uint8_t *bytes, size_t length)
{
    uint8_t record[RECORD_BYTES];
    conduit->unread = bytes;
    conduit->unread_length = length;

    while (conduit->unread_length > 0) {
        bool was_ready = conduit->ready;
        ssize_t status = was_ready ? gnutls_record_recv(conduit->tls, record, sizeof record)
                                   : gnutls_handshake(conduit->tls);
        conduit->ready |= status == GNUTLS_E_SUCCESS;
        bool has_ended = status < 0 ? gnutls_error_is_fatal((int)status) : was_ready && status == 0;
        if (has_ended)
            return false;
        if (status > 0 && was_ready && !conduit->callbacks->on_bytes(record, (size_t)status, conduit->data))
            return false;
    }
    return true;
}

static bool read_some(struct conduit *conduit)
{
    uint8_t bytes[READ_BYTES];
    ssize_t length = recv(conduit->fd, bytes, sizeof bytes, 0);
    if (length <= 0)
        return length < 0 && (errno == EAGAIN || errno == EINTR);
    return conduit->tls ? decrypt(conduit, bytes, (size_t)length)
                        : conduit->callbacks->on_bytes(bytes, (size_t)length, conduit->data);
}

static void on_ready(uint32_t events, void *data)
{
    struct conduit *conduit = data;
    if (events & (EPOLLIN | EPOLLHUP | EPOLLERR) && !read_some(conduit))
        conduit->callbacks->on_closed(conduit->data);
    else
        conduit->callbacks->on_turn(conduit->data);
}

struct conduit *conduit_new(struct loop *loop, int fd, const struct tls_authority *tls,
                            const struct conduit_callbacks *callbacks, void *data)
{
    struct conduit *conduit = g_new(struct conduit, 1);
    *conduit = (struct conduit){.fd = fd,
                                .watch = watch_new(loop, fd, EPOLLIN, on_ready, conduit),
                                .tls = NULL,
                                .ready = !tls,
                                .plain = g_string_new(NULL),
                                .wire = g_string_new(NULL),
                                .wire_sent = 0,
                                .callbacks = callbacks,
                                .data = data};
    if (tls) {
        gnutls_init(&conduit->tls, GNUTLS_SERVER | GNUTLS_NONBLOCK | GNUTLS_NO_TICKETS);
        gnutls_priority_set_direct(conduit->tls, PRIORITIES, NULL);
        gnutls_credentials_set(conduit->tls, GNUTLS_CRD_CERTIFICATE, tls->credentials);
        gnutls_alpn_set_protocols(conduit->tls, &(gnutls_datum_t){(unsigned char *)"h2", 2}, 1, 0);
        gnutls_handshake_set_timeout(conduit->tls, 0);
        gnutls_transport_set_ptr(conduit->tls, conduit);
        gnutls_transport_set_push_function(conduit->tls, on_tls_push);
        gnutls_transport_set_pull_function(conduit->tls, on_tls_pull);
    }
    return conduit;
}

void conduit_free(struct conduit *conduit)
{
    if (conduit->tls)
        gnutls_deinit(conduit->tls);
    watch_free(conduit->watch);
    close(conduit->fd);
    g_string_free(conduit->plain, true);
    g_string_free(conduit->wire, true);
    g_free(conduit);
}

int conduit_fd(const struct conduit *conduit)
{
    return conduit->fd;
}

void conduit_write(struct conduit *conduit, const uint8_t *bytes, size_t length)
{
    jw_append(conduit->tls ? conduit->plain : conduit->wire, bytes, length);
}

size_t conduit_backlog(const struct conduit *conduit)
{
    return conduit->plain->len + conduit->wire->len;
}

/* A burst must not leave each of a thousand connections holding a large buffer. */
static void empty(GString **buffer)
{
    if ((*buffer)->allocated_len > KEPT_BUFFER_BYTES) {
        g_string_free(*buffer, true);
        *buffer = g_string_new(NULL);
    }
    g_string_truncate(*buffer, 0);
}

static void encrypt_backlog(struct conduit *conduit)
{
    const GString *plain = conduit->plain;
    ssize_t length = 1;
    for (size_t done = 0; done < plain->len && length > 0; done += (size_t)length)
        length = gnutls_record_send(conduit->tls, plain->str + done, plain->len - done);
    empty(&conduit->plain);
}

bool conduit_flush(struct conduit *conduit)
{
    if (conduit->ready && conduit->plain->len)
        encrypt_backlog(conduit);

    const GString *wire = conduit->wire;
    if (wire->len) {
        ssize_t length =
            send(conduit->fd, wire->str + conduit->wire_sent, wire->len - conduit->wire_sent, MSG_NOSIGNAL);
        conduit->wire_sent += (size_t)MAX(length, 0);
    }
    bool blocked = conduit->wire_sent < wire->len;
    watch_change(conduit->watch, blocked ? EPOLLOUT : EPOLLIN);
    if (!blocked) {
        conduit->wire_sent = 0;
        empty(&conduit->wire);
    }
    return !blocked && conduit->ready;
}
