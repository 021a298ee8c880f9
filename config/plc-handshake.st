(* The PLC's side of one admitd axis, in IEC 61131-3 Structured Text.

   This has not been compiled by any PLC's tools, and it is no safety function. Read it, adapt it,
   and try it with the drive's torque off.

   Call it every cycle, and exchange the registers with one FC23. For the first axis, write 18
   registers from 1000 and read 30 from 1050; each further axis lies 100 higher. Send 0 in the
   registers that are not named here, above all in referencePVA/velocity. *)
FUNCTION_BLOCK AdmitHandshake
VAR_INPUT
    enable : BOOL;       (* A rising edge starts the axis, and FALSE stops it. *)
    acknowledge : BOOL;  (* Clears a fault. The axis then needs a new edge of enable. *)
    force : REAL;        (* From the sensor. *)
    position : REAL;     (* From the encoder. *)
    cycleTime : REAL := 0.001;      (* Seconds between two calls. *)
    linkTimeout : REAL := 0.1;      (* Seconds without news until admitd counts as gone. *)
    seedTolerance : REAL := 0.0001; (* The largest step that the drive may see at a start. *)

    status : WORD;         (* 1050 *)
    heartbeatEcho : UINT;  (* 1051 *)
    outputPosition : REAL; (* 1052 *)
    state : UINT;          (* 1079 *)
END_VAR
VAR_OUTPUT
    control : WORD;           (* 1000 *)
    heartbeat : UINT;         (* 1001 *)
    measuredTorque : REAL;    (* 1002 *)
    referencePosition : REAL; (* 1016 *)

    follow : BOOL;   (* The drive follows setpoint while this is TRUE, and must stop otherwise. *)
    setpoint : REAL;
    linked : BOOL;
    faulted : BOOL;  (* The code is in register 1078. *)
END_VAR
VAR CONSTANT
    RUN_BIT : WORD := 16#0001;
    RESET_BIT : WORD := 16#0010;
    CLEAR_FAULT_BIT : WORD := 16#0020;
    VALID_BIT : WORD := 16#0001;
    FAULTED_BIT : WORD := 16#0008;
    STATE_WAITING : UINT := 0;
    STATE_RUNNING : UINT := 1;
    STATE_STOPPING : UINT := 2;
    STATE_IDLE : UINT := 4;
END_VAR
VAR
    wasEnabled : BOOL := TRUE; (* So that an enable that is high at power-up is no edge. *)
    wanted : BOOL := FALSE;
    seeded : BOOL := FALSE;
    valid : BOOL := FALSE;
    lastEcho : UINT := 0;
    silence : REAL := 1.0E6;
END_VAR

measuredTorque := force;
referencePosition := position;

(* Heartbeat: admitd stops the axis if it stands still. The echo tells us the same of admitd. *)
heartbeat := heartbeat MOD 65535 + 1;
silence := silence + cycleTime;
IF heartbeatEcho <> lastEcho THEN
    silence := 0.0;
END_IF;
lastEcho := heartbeatEcho;
linked := silence < linkTimeout;
valid := linked AND (status AND VALID_BIT) <> 0;
faulted := linked AND (status AND FAULTED_BIT) <> 0;

(* Neither a cleared fault nor a link that returns may start the machine by itself. *)
wanted := (wanted OR NOT wasEnabled) AND enable AND linked AND NOT faulted;
wasEnabled := enable;

(* Seeding: a waiting axis starts at referencePosition. An idle one would start where it stopped,
   so if the machine has been moved since, reset brings the setpoint to it first. *)
control := 0;
IF wanted AND NOT seeded THEN
    seeded := state = STATE_WAITING;
    IF state = STATE_IDLE THEN
        seeded := ABS(outputPosition - position) <= seedTolerance;
        IF NOT seeded THEN
            control := RESET_BIT;
        END_IF;
    END_IF;
END_IF;
seeded := seeded AND wanted;

IF seeded THEN
    control := RUN_BIT;
END_IF;
IF faulted AND acknowledge THEN
    control := CLEAR_FAULT_BIT;
END_IF;

(* The setpoint is used only while it is valid, from our own start to the end of the stop ramp. *)
follow := valid AND (follow OR seeded) AND (state = STATE_RUNNING OR state = STATE_STOPPING);
setpoint := position;
IF follow THEN
    setpoint := outputPosition;
END_IF;
END_FUNCTION_BLOCK
