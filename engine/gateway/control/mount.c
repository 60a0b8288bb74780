#include "engine/gateway/control/mount.h"

static const struct api_endpoint on_overview[] = {
    {"GET", "/metrics", ACCESS_OPERATOR, metrics_report},
    {"POST", "/control/status", ACCESS_LOCAL, control_status},
    {0},
};

static const struct api_endpoint on_dispatcher[] = {
    {"POST", "/control/sessions/release", ACCESS_LOCAL, control_sessions_release},
    {"POST", "/control/cluster/pin", ACCESS_LOCAL, control_cluster_pin},
    {0},
};

static const struct api_endpoint on_pairings[] = {
    {"POST", "/control/pairing/list", ACCESS_LOCAL, control_pairing_list},
    {"POST", "/control/pairing/approve", ACCESS_LOCAL, control_pairing_approve},
    {"POST", "/control/pairing/revoke", ACCESS_LOCAL, control_pairing_revoke},
    {0},
};

static const struct api_endpoint on_scheduler[] = {
    {"POST", "/control/cron/list", ACCESS_LOCAL, control_cron_list},
    {"POST", "/control/cron/run", ACCESS_LOCAL, control_cron_run},
    {0},
};

static const struct api_endpoint on_inbox[] = {
    {"POST", "/control/inbox/list", ACCESS_LOCAL, control_inbox_list},
    {"POST", "/control/inbox/retry", ACCESS_LOCAL, control_inbox_retry},
    {"POST", "/control/turns/list", ACCESS_LOCAL, control_turns_list},
    {"POST", "/control/turns/stop", ACCESS_LOCAL, control_turns_stop},
    {"POST", "/control/turns/suspend", ACCESS_LOCAL, control_turns_suspend},
    {"POST", "/control/turns/resume", ACCESS_LOCAL, control_turns_resume},
    {0},
};

static const struct api_endpoint on_outbox[] = {
    {"POST", "/control/outbox/list", ACCESS_LOCAL, control_outbox_list},
    {"POST", "/control/outbox/retry", ACCESS_LOCAL, control_outbox_retry},
    {"POST", "/control/outbox/posts", ACCESS_LOCAL, control_outbox_posts},
    {"POST", "/control/outbox/edit", ACCESS_LOCAL, control_outbox_edit},
    {"POST", "/control/outbox/delete", ACCESS_LOCAL, control_outbox_delete},
    {"POST", "/control/outbox/react", ACCESS_LOCAL, control_outbox_react},
    {0},
};

void control_mount(struct router *router, struct overview *overview, struct controls controls)
{
    router_mount(router, on_overview, overview);
    router_mount(router, on_dispatcher, controls.dispatcher);
    router_mount(router, on_pairings, controls.pairings);
    router_mount(router, on_scheduler, controls.scheduler);
    router_mount(router, on_inbox, controls.inbox);
    router_mount(router, on_outbox, controls.outbox);
}
