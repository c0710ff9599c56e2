#include "tracer/tcp.h"

#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

/* The kernel's states. The header that has them clashes with the one that has all of tcp_info. */
enum { ESTABLISHED = 1, SYN_SENT, SYN_RECV, TIME_WAIT = 6, CLOSE, LISTEN = 10 };

struct socket_report {
    struct inet_diag_msg socket;
    struct tcp_info info;
};

int tcp_open(void)
{
    return socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
}

static struct socket_report parse(const struct nlmsghdr *header)
{
    const struct inet_diag_msg *socket = NLMSG_DATA(header);
    struct socket_report report = {*socket};
    int left = (int)NLMSG_PAYLOAD(header, sizeof *socket);
    for (const struct rtattr *part = (const void *)(socket + 1); RTA_OK(part, left);
         part = RTA_NEXT(part, left))
        if (part->rta_type == INET_DIAG_INFO)
            memcpy(&report.info, RTA_DATA(part), MIN(RTA_PAYLOAD(part), sizeof report.info));
    return report;
}

/* Appends a struct socket_report for each socket that fits. Returns false if the kernel answers with an
 * error. */
static bool ask(int diag, struct inet_diag_req_v2 query, bool many, GArray *reports)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 query;
    } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | (many ? NLM_F_DUMP : 0)}, query};
    _Alignas(struct nlmsghdr) char bytes[32768];
    request.query.sdiag_protocol = IPPROTO_TCP;
    if (send(diag, &request, sizeof request, 0) < 0)
        return false;
    for (ssize_t left; (left = recv(diag, bytes, sizeof bytes, 0)) > 0;)
        for (const struct nlmsghdr *header = (void *)bytes; NLMSG_OK(header, left);
             header = NLMSG_NEXT(header, left)) {
            if (header->nlmsg_type != SOCK_DIAG_BY_FAMILY)
                return header->nlmsg_type == NLMSG_DONE && *(const int *)NLMSG_DATA(header) == 0;
            struct socket_report report = parse(header);
            g_array_append_val(reports, report);
            if (!many)
                return true;
        }
    return false;
}

static GArray *list(int diag, uint32_t states)
{
    g_autoptr(GArray) reports = g_array_new(false, false, sizeof(struct socket_report));
    if (!ask(diag, (struct inet_diag_req_v2){.sdiag_family = AF_INET, .idiag_states = states}, true, reports))
        return NULL;
    ask(diag, (struct inet_diag_req_v2){.sdiag_family = AF_INET6, .idiag_states = states}, true, reports);
    GArray *sockets = g_array_new(false, false, sizeof(struct tcp_socket));
    for (unsigned i = 0; i < reports->len; i++) {
        const struct inet_diag_msg *found = &g_array_index(reports, struct socket_report, i).socket;
        struct tcp_socket socket = {found->idiag_family, found->id, found->idiag_inode};
        g_array_append_val(sockets, socket);
    }
    return sockets;
}

GArray *tcp_listeners(int diag)
{
    return list(diag, 1U << LISTEN);
}

GArray *tcp_connections(int diag)
{
    return list(diag, ~(1U << LISTEN | 1U << TIME_WAIT | 1U << CLOSE));
}

/* An end that does not exist is reported as closed. The kernel offers its port's listener in its place. */
static struct socket_report look_up(int diag, int family, struct inet_diag_sockid id)
{
    g_autoptr(GArray) reports = g_array_new(false, false, sizeof(struct socket_report));
    id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
    struct inet_diag_req_v2 query = {.sdiag_family = (uint8_t)family,
                                     .idiag_ext = 1 << (INET_DIAG_INFO - 1),
                                     .idiag_states = ~0U,
                                     .id = id};
    bool found = ask(diag, query, false, reports) &&
                 g_array_index(reports, struct socket_report, 0).socket.idiag_state != LISTEN;
    return found ? g_array_index(reports, struct socket_report, 0)
                 : (struct socket_report){{.idiag_state = CLOSE}};
}

static struct inet_diag_sockid reverse(struct inet_diag_sockid id)
{
    struct inet_diag_sockid other = {.idiag_sport = id.idiag_dport, .idiag_dport = id.idiag_sport};
    memcpy(other.idiag_src, id.idiag_dst, sizeof other.idiag_src);
    memcpy(other.idiag_dst, id.idiag_src, sizeof other.idiag_dst);
    return other;
}

static bool is_sending(const struct socket_report *from, const struct socket_report *to)
{
    const struct tcp_info *sent = &from->info;
    bool opening = from->socket.idiag_state == SYN_SENT || from->socket.idiag_state == SYN_RECV;
    bool end_unheard = from->socket.idiag_state != ESTABLISHED && to->socket.idiag_state == ESTABLISHED &&
                       sent->tcpi_notsent_bytes == 0;
    /* Nagle's algorithm holds bytes back until an acknowledgement comes, which the other end may delay. */
    bool undelivered = sent->tcpi_notsent_bytes > 0 ||
                       sent->tcpi_bytes_sent - sent->tcpi_bytes_retrans > to->info.tcpi_bytes_received;
    return opening || end_unheard || (sent->tcpi_unacked > 0 && undelivered);
}

static bool is_closed(const struct socket_report *end)
{
    return end->socket.idiag_state == CLOSE || end->socket.idiag_state == TIME_WAIT;
}

enum tcp_traffic tcp_traffic(int diag, const struct tcp_socket *end)
{
    struct socket_report near = look_up(diag, end->family, end->id);
    struct socket_report far = look_up(diag, end->family, reverse(end->id));
    if (is_sending(&near, &far) || is_sending(&far, &near))
        return TCP_IN_FLIGHT;
    return is_closed(&near) || is_closed(&far) ? TCP_GONE : TCP_STILL;
}
