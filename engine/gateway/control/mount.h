/* The operator's endpoints: metrics, and the subcommands that come through the control socket. */
#ifndef OCL_GATEWAY_CONTROL_MOUNT_H
#define OCL_GATEWAY_CONTROL_MOUNT_H

#include "engine/gateway/http/router.h"

/* What status and metrics report on. */
struct overview {
    const struct dispatcher *dispatcher;
    struct ledger *ledger;
    const struct intake *intake;
    struct inbox *inbox;
    const struct accounts *accounts;
    struct outbox *outbox;
    struct node *node; /* in a cluster */
};

/* What the other subcommands change. */
struct controls {
    struct dispatcher *dispatcher;
    struct pairings *pairings;
    struct scheduler *scheduler;
    struct inbox *inbox;
    struct outbox *outbox;
};

void control_mount(struct router *router, struct overview *overview, struct controls controls);

void metrics_report(const struct api_call *call);
void control_status(const struct api_call *call);
void control_sessions_release(const struct api_call *call);
void control_cluster_pin(const struct api_call *call);
void control_pairing_list(const struct api_call *call);
void control_pairing_approve(const struct api_call *call);
void control_pairing_revoke(const struct api_call *call);
void control_cron_list(const struct api_call *call);
void control_cron_run(const struct api_call *call);
void control_inbox_list(const struct api_call *call);
void control_inbox_retry(const struct api_call *call);
void control_turns_list(const struct api_call *call);
void control_turns_stop(const struct api_call *call);
void control_turns_suspend(const struct api_call *call);
void control_turns_resume(const struct api_call *call);
void control_outbox_list(const struct api_call *call);
void control_outbox_retry(const struct api_call *call);
void control_outbox_posts(const struct api_call *call);
void control_outbox_edit(const struct api_call *call);
void control_outbox_delete(const struct api_call *call);
void control_outbox_react(const struct api_call *call);

#endif
