#include "tracer/sockets.h"

#include "tracer/clocks.h"
#include "tracer/tcp.h"
#include "tracer/waits.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* For how much real time an outside connection holds the clocks. */
#define GREETING_US (2 * G_TIME_SPAN_SECOND)     /* once made, since the peer may speak first */
#define ANSWER_US G_TIME_SPAN_MINUTE             /* for an answer, since some peers never give one */
#define SEQUEL_US (50 * G_TIME_SPAN_MILLISECOND) /* after an answer, since there may be more of it */
#define WARY_SEQUEL_US (10 * G_TIME_SPAN_SECOND)

enum { DNS_PORT = 53 };

enum peer { PEER_UNKNOWN, PEER_TREE, PEER_OWNER, PEER_OUTSIDE };

struct traced_connection {
    uint64_t inode;
    enum peer peer;
    char peer_name[16];
    int64_t receive_timeout_ns, send_timeout_ns; /* or 0 */

    struct tcp_socket end; /* of one inside; its family is 0 until it has been looked up */

    bool asking;           /* of one outside: the tree was the last to speak */
    int64_t held_until_us; /* on the machine's monotonic clock */
};

struct sockets {
    int diag;
    int64_t sequel_us;
    GHashTable *connections; /* by inode */
    GHashTable *owner_ports;
    unsigned owner_reads;
};

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

struct sockets *sockets_new(bool wary)
{
    struct sockets *sockets = g_new(struct sockets, 1);
    *sockets =
        (struct sockets){.diag = tcp_open(),
                         .sequel_us = wary ? WARY_SEQUEL_US : SEQUEL_US,
                         .connections = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free),
                         .owner_ports = g_hash_table_new(NULL, NULL)};
    return sockets;
}

/* Where the descriptor that is a call's first argument can be found. */
static void path_of_first_arg(const struct thread *thread, char path[64])
{
    snprintf(path, 64, "/proc/%d/fd/%d", thread->tid, (int)thread->call.args[0]);
}

/* Returns 0 for anything but a socket. */
static uint64_t inode_at(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

/* The connection that a call is about. */
static struct traced_connection *connection_of(const struct thread *thread, bool add)
{
    GHashTable *connections = thread->process->tree->sockets->connections;
    char path[64];
    path_of_first_arg(thread, path);
    uint64_t inode = inode_at(path);
    struct traced_connection *connection = g_hash_table_lookup(connections, &inode);
    if (connection || !add || !inode)
        return connection;
    connection = g_new0(struct traced_connection, 1);
    connection->inode = inode;
    g_hash_table_insert(connections, &connection->inode, connection);
    return connection;
}

static bool process_has_socket(pid_t pid, uint64_t inode)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    g_autoptr(GDir) descriptors = g_dir_open(path, 0, NULL);
    for (const char *name; descriptors && (name = g_dir_read_name(descriptors));) {
        snprintf(path, sizeof path, "/proc/%d/fd/%s", pid, name);
        if (inode_at(path) == inode)
            return true;
    }
    return false;
}

static bool tree_has_socket(const struct tree *tree, uint64_t inode)
{
    TREE_FOREACH (tree->processes, struct tracee, process)
        if (process_has_socket(process->pid, inode))
            return true;
    return false;
}

/* Only this machine's own addresses can be bound. */
static bool is_local(union address address)
{
    int fd = socket(address.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    address.v4.sin_port = 0;
    bool bound = bind(fd, &address.any, sizeof address) == 0;
    close(fd);
    return bound;
}

/* The port is at the same place in both families. */
static enum peer find_listener(struct tree *tree, union address address)
{
    struct sockets *sockets = tree->sockets;
    void *port = GUINT_TO_POINTER(address.v4.sin_port);
    if (!is_local(address))
        return PEER_OUTSIDE;
    if (g_hash_table_contains(sockets->owner_ports, port))
        return PEER_OWNER;
    g_autoptr(GArray) listeners = tcp_listeners(sockets->diag);
    for (unsigned i = 0; listeners && i < listeners->len; i++) {
        const struct tcp_socket *listener = &g_array_index(listeners, struct tcp_socket, i);
        if (listener->id.idiag_sport != address.v4.sin_port)
            continue;
        if (tree_has_socket(tree, listener->inode))
            return PEER_TREE;
        if (process_has_socket(tree->owner, listener->inode)) {
            g_hash_table_add(sockets->owner_ports, port);
            return PEER_OWNER;
        }
    }
    return PEER_OUTSIDE;
}

/* Datagrams go to logs and metrics, which never answer, unless they are for a name server. */
static enum peer find_peer(const struct thread *thread, union address address)
{
    char path[64], protocol[32] = "";
    path_of_first_arg(thread, path);
    getxattr(path, "system.sockprotoname", protocol, sizeof protocol - 1);
    if (address.any.sa_family == AF_UNIX)
        return PEER_OUTSIDE;
    if (address.any.sa_family != AF_INET && address.any.sa_family != AF_INET6)
        return PEER_UNKNOWN;
    if (g_str_has_prefix(protocol, "UDP"))
        return address.v4.sin_port == htons(DNS_PORT) ? PEER_OUTSIDE : PEER_UNKNOWN;
    return find_listener(thread->process->tree, address);
}

/* Gives an end without a family where the socket cannot be borrowed. */
static struct tcp_socket ask_for_end(const struct thread *thread, union address far)
{
    union address near = {0};
    int copy = tracee_borrow(thread->process, (int)thread->call.args[0]);
    getsockname(copy, &near.any, &(socklen_t){sizeof near});
    close(copy);
    struct tcp_socket end = {near.any.sa_family,
                             {.idiag_sport = near.v4.sin_port, .idiag_dport = far.v4.sin_port}};
    bool is_v6 = end.family == AF_INET6;
    size_t size = is_v6 ? sizeof near.v6.sin6_addr : sizeof near.v4.sin_addr;
    memcpy(end.id.idiag_src, is_v6 ? (void *)&near.v6.sin6_addr : &near.v4.sin_addr, size);
    memcpy(end.id.idiag_dst, is_v6 ? (void *)&far.v6.sin6_addr : &far.v4.sin_addr, size);
    /* A connection to "any address" goes to the one that it comes from. */
    if (memcmp(end.id.idiag_dst, &in6addr_any, size) == 0)
        memcpy(end.id.idiag_dst, end.id.idiag_src, size);
    return end;
}

static void on_connected(struct thread *thread, int64_t result)
{
    struct tree *tree = thread->process->tree;
    union address address = {0};
    tracee_read(thread->process, thread->call.args[1], &address,
                MIN((socklen_t)thread->call.args[2], sizeof address));
    enum peer peer = result == 0 || result == -EINPROGRESS ? find_peer(thread, address) : PEER_UNKNOWN;
    struct traced_connection *connection = peer == PEER_UNKNOWN ? NULL : connection_of(thread, true);
    if (!connection)
        return;
    connection->peer = peer;
    if (address.any.sa_family == AF_UNIX)
        g_strlcpy(connection->peer_name, "a Unix socket", sizeof connection->peer_name);
    else
        snprintf(connection->peer_name, sizeof connection->peer_name, "port %d", ntohs(address.v4.sin_port));
    tree->notes->owner_connections += peer == PEER_OWNER;
    if (peer != PEER_OUTSIDE) {
        connection->end = ask_for_end(thread, address);
        return;
    }
    tree->notes->outside_connections++;
    connection->held_until_us = g_get_monotonic_time() + GREETING_US;
    tree_watch_every_call(tree, thread);
}

void sockets_on_connect(struct thread *thread)
{
    thread->waits_outside = true;
    thread->on_return = on_connected;
}

void sockets_on_setsockopt(struct thread *thread)
{
    struct timeval time;
    int64_t ns;
    if (!tracee_read(thread->process, thread->call.args[3], &time, sizeof time) ||
        !clocks_ns((struct timespec){time.tv_sec, CLAMP(time.tv_usec, -1, G_USEC_PER_SEC) * 1000}, &ns))
        return;
    struct traced_connection *connection = connection_of(thread, ns > 0);
    if (!connection)
        return;
    bool receiving = (int)thread->call.args[2] == SO_RCVTIMEO;
    *(receiving ? &connection->receive_timeout_ns : &connection->send_timeout_ns) = ns;
    if (ns > 0)
        tree_watch_every_call(thread->process->tree, thread);
}

void sockets_on_send(struct thread *thread)
{
    struct traced_connection *connection = connection_of(thread, false);
    if (!connection)
        return;
    if (connection->peer == PEER_OUTSIDE && !connection->asking) {
        connection->asking = true;
        connection->held_until_us = g_get_monotonic_time() + ANSWER_US;
    }
    if (connection->send_timeout_ns)
        waits_begin_on_socket(thread, connection->send_timeout_ns);
}

static void on_received(struct thread *thread, int64_t result)
{
    struct traced_connection *connection = result >= 0 ? connection_of(thread, false) : NULL;
    if (connection && connection->peer == PEER_OWNER && result > 0)
        thread->process->tree->sockets->owner_reads++;
    if (connection && connection->peer == PEER_OUTSIDE) {
        connection->asking = false;
        connection->held_until_us = g_get_monotonic_time() + thread->process->tree->sockets->sequel_us;
    }
}

void sockets_on_receive(struct thread *thread)
{
    struct traced_connection *connection = connection_of(thread, false);
    if (!connection)
        return;
    thread->on_return = on_received;
    if (connection->receive_timeout_ns)
        waits_begin_on_socket(thread, connection->receive_timeout_ns);
}

const char *sockets_peer(const struct thread *thread)
{
    const struct traced_connection *connection = connection_of(thread, false);
    return connection && connection->peer != PEER_UNKNOWN ? connection->peer_name : NULL;
}

unsigned sockets_owner_reads(const struct sockets *sockets)
{
    return sockets->owner_reads;
}

static bool is_inside(const struct traced_connection *connection)
{
    return connection->peer == PEER_TREE || connection->peer == PEER_OWNER;
}

/* Finds the addresses of the inside connections that could not be asked. Listing all of the machine's
 * connections is slow, so it is done once for all. */
static void look_up_ends(struct sockets *sockets)
{
    bool needed = false;
    TREE_FOREACH (sockets->connections, struct traced_connection, connection)
        needed |= is_inside(connection) && !connection->end.family;
    g_autoptr(GArray) ends = needed ? tcp_connections(sockets->diag) : NULL;
    for (unsigned i = 0; ends && i < ends->len; i++) {
        const struct tcp_socket *end = &g_array_index(ends, struct tcp_socket, i);
        struct traced_connection *connection = g_hash_table_lookup(sockets->connections, &end->inode);
        if (connection)
            connection->end = *end;
    }
}

static enum tcp_traffic traffic_of(const struct tree *tree, const struct traced_connection *connection)
{
    if (is_inside(connection))
        return connection->end.family ? tcp_traffic(tree->sockets->diag, &connection->end) : TCP_GONE;
    if (connection->held_until_us <= g_get_monotonic_time())
        return TCP_STILL;
    return tree_has_socket(tree, connection->inode) ? TCP_IN_FLIGHT : TCP_GONE;
}

bool sockets_are_still(struct tree *tree)
{
    GHashTableIter at;
    look_up_ends(tree->sockets);
    g_hash_table_iter_init(&at, tree->sockets->connections);
    for (void *connection; g_hash_table_iter_next(&at, NULL, &connection);) {
        enum tcp_traffic traffic = traffic_of(tree, connection);
        if (traffic == TCP_IN_FLIGHT)
            return false;
        if (traffic == TCP_GONE)
            g_hash_table_iter_remove(&at);
    }
    return true;
}
