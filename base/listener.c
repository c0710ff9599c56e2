#include "base/listener.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <unistd.h>

enum { ACCEPTS_A_TURN = 64, PAUSE_MS = 100, BIND_ATTEMPTS = 20 };

struct listener {
    struct loop *loop;
    int fd, port;
    bool refusing;
    struct watch *watch;
    struct timer pause; /* while the process is out of descriptors */
    listener_callback *callback;
    void *data;
};

static void on_pause_over(void *data)
{
    watch_change(((struct listener *)data)->watch, EPOLLIN);
}

static void on_connections(uint32_t events, void *data)
{
    struct listener *listener = data;

    for (int i = 0; i < ACCEPTS_A_TURN && !listener->refusing; i++) {
        struct sockaddr_storage peer;
        socklen_t length = sizeof peer;
        int fd = accept4(listener->fd, (struct sockaddr *)&peer, &length, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (fd < 0 && (errno == EMFILE || errno == ENFILE)) {
            watch_change(listener->watch, 0);
            timer_start_real(listener->loop, &listener->pause, PAUSE_MS, on_pause_over, listener);
        }
        if (fd < 0)
            return;
        listener->callback(fd, (struct sockaddr *)&peer, length, listener->data);
    }
}

/* Returns the socket, or -1 with errno set. Accepted sockets inherit TCP_NODELAY. */
static int bound_socket(const struct addrinfo *address, bool reuse)
{
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){reuse}, sizeof(int));
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (bind(fd, address->ai_addr, address->ai_addrlen) == 0)
        return fd;
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

/* A socket gives its port up on shutdown() unless it asked for that number. So a first socket finds a free
 * number, and holds it until the real one has it. */
static int listening_socket(const struct addrinfo *address, int port)
{
    in_port_t *port_field =
        &((struct sockaddr_in *)(void *)address->ai_addr)->sin_port; /* IPv6 has it there too */
    *port_field = htons((uint16_t)port);

    int finder = port ? -1 : bound_socket(address, false);
    if (finder >= 0) {
        getsockname(finder, address->ai_addr, &(socklen_t){address->ai_addrlen});
        setsockopt(finder, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    }
    int fd = bound_socket(address, true);
    bool listening = fd >= 0 && listen(fd, SOMAXCONN) == 0;
    int cause = errno;
    if (finder >= 0)
        close(finder);
    if (fd >= 0 && !listening)
        close(fd);
    errno = cause;
    return listening ? fd : -1;
}

struct listener *listener_new(struct loop *loop, const char *address, int port, listener_callback *callback,
                              void *data, GError **error)
{
    struct addrinfo *found;
    if (getaddrinfo(address, NULL, &(struct addrinfo){.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM},
                    &found)) {
        fail(error, FAIL_INPUT, "cannot listen on \"%s\": give an address such as 127.0.0.1 or 0.0.0.0",
             address);
        return NULL;
    }
    int fd = -1;
    for (int attempt = 0; fd < 0 && attempt < (port ? 1 : BIND_ATTEMPTS); attempt++)
        fd = listening_socket(found, port);
    int cause = errno, bound_port = ntohs(((struct sockaddr_in *)(void *)found->ai_addr)->sin_port);
    freeaddrinfo(found);
    if (fd < 0) {
        fail(error, FAIL_HARNESS, "cannot listen on %s port %d: %s%s", address, port, g_strerror(cause),
             cause == EADDRINUSE ? "; stop what uses it, or choose another port" : "");
        return NULL;
    }

    struct listener *listener = g_new(struct listener, 1);
    *listener = (struct listener){loop, fd, bound_port, .callback = callback, .data = data};
    listener->watch = watch_new(loop, fd, EPOLLIN, on_connections, listener);
    return listener;
}

void listener_free(struct listener *listener)
{
    timer_stop(&listener->pause);
    watch_free(listener->watch);
    close(listener->fd);
    g_free(listener);
}

int listener_port(const struct listener *listener)
{
    return listener->port;
}

void listener_refuse(struct listener *listener, bool refuse)
{
    if (refuse == listener->refusing)
        return;
    listener->refusing = refuse;
    if (refuse) {
        timer_stop(&listener->pause);
        g_clear_pointer(&listener->watch, watch_free);
        shutdown(listener->fd, SHUT_RDWR);
    } else if (listen(listener->fd, SOMAXCONN) == 0) {
        listener->watch = watch_new(listener->loop, listener->fd, EPOLLIN, on_connections, listener);
    } else {
        g_warning("port %d was taken while it refused connections: %s", listener->port, g_strerror(errno));
    }
}

void listener_cut_connection(int fd, enum cut how)
{
    if (how == CUT_RESET || how == CUT_RST_STREAM)
        (void)connect(fd, &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr));
    else
        shutdown(fd, SHUT_RDWR);
}
