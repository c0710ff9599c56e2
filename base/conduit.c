#include "base/conduit.h"

#include "base/jw.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16, KEPT_BUFFER_BYTES = 1 << 16 };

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
};

static ssize_t on_tls_push(void *data, const void *bytes, size_t length)
{
    jw_append(((struct conduit *)data)->wire, bytes, length);
    return (ssize_t)length;
}

static ssize_t on_tls_pull(void *data, void *buffer, size_t room)
{
    return recv(((struct conduit *)data)->fd, buffer, room, 0);
}

/* A count of bytes; 0 if there are none yet; -1 once the connection is over. */
static ssize_t read_some(struct conduit *conduit, uint8_t *buffer, size_t room)
{
    if (!conduit->tls) {
        ssize_t length = recv(conduit->fd, buffer, room, 0);
        return length > 0 ? length : length < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -1;
    }
    ssize_t status = conduit->ready ? GNUTLS_E_SUCCESS : gnutls_handshake(conduit->tls);
    if (status == GNUTLS_E_SUCCESS) {
        conduit->ready = true;
        status = gnutls_record_recv(conduit->tls, buffer, room);
    }
    return status > 0 ? status : status < 0 && !gnutls_error_is_fatal((int)status) ? 0 : -1;
}

/* GnuTLS reads no further than the record it returns, so what is left still makes the socket readable. */
static void on_ready(uint32_t events, void *data)
{
    struct conduit *conduit = data;
    uint8_t buffer[READ_BYTES];
    ssize_t length = 0;

    if (events & (EPOLLIN | EPOLLHUP | EPOLLERR))
        length = read_some(conduit, buffer, sizeof buffer);
    if (length < 0 || (events & EPOLLERR && length == 0) ||
        (length > 0 && !conduit->callbacks->on_bytes(buffer, (size_t)length, conduit->data)))
        conduit->callbacks->on_closed(conduit->data);
    else
        conduit->callbacks->on_turn(conduit->data);
}

struct conduit *conduit_new(struct loop *loop, int fd, const struct tls_authority *tls,
                            const struct conduit_callbacks *callbacks, void *data)
{
    struct conduit *conduit = g_new(struct conduit, 1);
    *conduit = (struct conduit){fd,
                                watch_new(loop, fd, EPOLLIN, on_ready, conduit),
                                NULL,
                                !tls,
                                g_string_new(NULL),
                                g_string_new(NULL),
                                0,
                                callbacks,
                                data};
    if (tls) {
        gnutls_init(&conduit->tls, GNUTLS_SERVER | GNUTLS_NONBLOCK | GNUTLS_NO_TICKETS);
        gnutls_set_default_priority(conduit->tls);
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
