// Reads clients' messages from the control socket. Only the housekeeping thread calls it, and no
// client can make it wait.
#pragma once

// Waits at most this long for messages, and answers those that have come.
void server_serve(int wait_ms);
