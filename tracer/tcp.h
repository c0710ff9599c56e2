/* What the kernel knows of this machine's TCP sockets, by its sock_diag interface. */
#pragma once

#include <glib.h>
#include <linux/inet_diag.h>
#include <stdbool.h>
#include <stdint.h>

/* One end of a connection, or a listener. */
struct tcp_socket {
    int family;
    struct inet_diag_sockid id;
    uint64_t inode;
};

/* A descriptor for the functions below, or -1. */
int tcp_open(void);

/* New arrays of struct tcp_socket; NULL if the kernel does not tell. */
GArray *tcp_listeners(int diag);
GArray *tcp_connections(int diag);

enum tcp_traffic { TCP_STILL, TCP_IN_FLIGHT, TCP_GONE };

/* For a connection with both ends on this machine: whether one has sent something that the other is yet to
 * get. What waits for the other end to read is not in flight. */
enum tcp_traffic tcp_traffic(int diag, const struct tcp_socket *end);
