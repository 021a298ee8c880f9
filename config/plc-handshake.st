(* The PLC's side of one admitd axis, in IEC 61131-3 Structured Text.

   This has not been compiled by any PLC's tools, and it is no safety function. Read it, adapt it,
   and try it with the drive's torque off.

   Call it every cycle, and exchange the registers with one FC23, which may take several cycles.
   For the first axis, write 26 registers from 1000 and read 30 from 1050; each further axis lies
   100 higher. For presets, exchange all 50 each way. Send 0 in the registers that are not named
   here, above all in referencePVA/velocity. *)
FUNCTION_BLOCK AdmitHandshake
VAR_INPUT
    enable : BOOL;       (* A rising edge starts the axis once the machine rests; FALSE stops it. *)
    acknowledge : BOOL;  (* Clears a fault. The axis then needs a new edge of enable. *)
    tare : BOOL;         (* A rising edge makes the present force the zero. Let go first. *)
    force : REAL;        (* From the sensor. *)
    position : REAL;     (* From the encoder. *)
    massFactor : REAL := 1.0;       (* 0.1 to 100. admitd ignores any other value, and warns. *)
    dampingFactor : REAL := 1.0;    (* Likewise. *)
    preset : UINT;                  (* 0 is the axis's own tuning, 1 its first preset. *)
    cycleTime : REAL := 0.001;      (* Seconds between two calls. *)
    linkTimeout : REAL := 0.1;      (* Seconds without news until admitd counts as gone. *)
    seedTolerance : REAL := 0.0001; (* The largest step at a start; above the encoder's noise. *)
    restTime : REAL := 0.05;        (* Seconds within seedTolerance that count as rest. *)

    status : WORD;         (* 1050 *)
    heartbeatEcho : UINT;  (* 1051 *)
    outputPosition : REAL; (* 1052 *)
    state : UINT;          (* 1079 *)
    activePreset : UINT;   (* 1099 *)
END_VAR
VAR_OUTPUT
    control : WORD;               (* 1000 *)
    heartbeat : UINT;             (* 1001 *)
    measuredTorque : REAL;        (* 1002 *)
    referencePosition : REAL;     (* 1016 *)
    externalMassFactor : REAL;    (* 1022 *)
    externalDampingFactor : REAL; (* 1024 *)
    presetNumber : UINT;          (* 1048 *)

    follow : BOOL;   (* The drive follows setpoint while this is TRUE, and must stop otherwise. *)
    setpoint : REAL;
    linked : BOOL;
    faulted : BOOL;  (* The code is in register 1078. *)
    taring : BOOL;   (* From the edge of tare until admitd has finished it, or refused it. *)
    inPreset : BOOL; (* admitd has taken up preset; it may still be gliding there. *)
END_VAR
VAR CONSTANT
    RUN_BIT : WORD := 16#0001;
    RESET_BIT : WORD := 16#0010;
    CLEAR_FAULT_BIT : WORD := 16#0020;
    TARE_BIT : WORD := 16#0040;
    VALID_BIT : WORD := 16#0001;
    FAULTED_BIT : WORD := 16#0008;
    TARING_BIT : WORD := 16#0040;
    STATE_WAITING : UINT := 0;
    STATE_RUNNING : UINT := 1;
    STATE_STOPPING : UINT := 2;
    STATE_FAULTED : UINT := 3;
    STATE_IDLE : UINT := 4;
    RETRY_SECONDS : REAL := 0.5;
END_VAR
VAR
    wasEnabled : BOOL := TRUE; (* So that an input that is high at power-up is no edge. *)
    wasTare : BOOL := TRUE;
    wantsStart : BOOL;
    wantsClear : BOOL;
    wantsTare : BOOL;
    seeded : BOOL;
    valid : BOOL;
    answered : BOOL;
    resting : BOOL;
    command : WORD;
    lastControl : WORD;
    lastEcho : UINT;
    echoAge : UINT;    (* In cycles. *)
    controlAge : UINT; (* Likewise. *)
    silence : REAL := 1.0E6;
    restPosition : REAL;
    restedFor : REAL;
    startingFor : REAL;
END_VAR

measuredTorque := force;
referencePosition := position;
externalMassFactor := massFactor;
externalDampingFactor := dampingFactor;
presetNumber := preset;

(* Heartbeat: admitd stops the axis if it stands still. The echo tells us the same of admitd. *)
silence := silence + cycleTime;
IF heartbeatEcho <> lastEcho THEN
    silence := 0.0;
END_IF;
lastEcho := heartbeatEcho;
linked := silence < linkTimeout;
valid := linked AND (status AND VALID_BIT) <> 0;
faulted := linked AND (status AND FAULTED_BIT) <> 0;
inPreset := linked AND activePreset = preset;

(* The echo also tells whether what we read already answers the control word that we send. *)
IF heartbeatEcho <= heartbeat THEN
    echoAge := heartbeat - heartbeatEcho;
ELSE
    echoAge := 65535 - heartbeatEcho + heartbeat;
END_IF;
answered := linked AND heartbeatEcho <> 0 AND echoAge <= controlAge;
heartbeat := heartbeat MOD 65535 + 1;

IF ABS(position - restPosition) <= seedTolerance THEN
    restedFor := restedFor + cycleTime;
ELSE
    restPosition := position;
    restedFor := 0.0;
END_IF;
resting := restedFor >= restTime;

(* Neither a cleared fault, a link that returns nor a restart may start the machine by itself. *)
wantsStart := (wantsStart OR NOT wasEnabled) AND enable AND linked AND NOT faulted;
IF seeded AND (follow OR state = STATE_RUNNING) THEN
    wantsStart := wantsStart AND valid AND state = STATE_RUNNING;
END_IF;
wantsClear := (wantsClear OR acknowledge) AND faulted;
wantsTare := (wantsTare OR (tare AND NOT wasTare)) AND linked;
wasEnabled := enable;
wasTare := tare;

(* A start that does not come, or from which the machine moves away, is begun again. *)
IF seeded AND NOT follow THEN
    startingFor := startingFor + cycleTime;
    seeded := resting AND (startingFor < RETRY_SECONDS OR NOT answered OR state = STATE_RUNNING);
END_IF;
seeded := seeded AND wantsStart;

(* Commands act on an edge, so each is held until it is answered, and so is the 0 before it. *)
IF NOT linked OR (answered AND command <> 0) THEN
    command := 0;
ELSIF answered AND wantsTare THEN
    command := TARE_BIT;
    wantsTare := FALSE;
ELSIF answered AND wantsClear AND state = STATE_FAULTED THEN
    (* Faults 5 and 10 clear only once the setpoint is where the machine is. *)
    command := RESET_BIT OR CLEAR_FAULT_BIT;
    wantsClear := FALSE;
ELSIF answered AND wantsStart AND resting AND (control AND RUN_BIT) = 0 THEN
    (* A waiting axis starts at referencePosition. Without guardedStart an idle one starts where it
       stopped, so if the machine has moved since, reset brings the setpoint to it first. *)
    IF state = STATE_WAITING THEN
        seeded := TRUE;
    ELSIF state = STATE_IDLE AND ABS(outputPosition - position) <= seedTolerance THEN
        seeded := TRUE;
    ELSIF state = STATE_IDLE THEN
        command := RESET_BIT;
    END_IF;
    startingFor := 0.0;
END_IF;
taring := wantsTare OR command = TARE_BIT OR (linked AND (status AND TARING_BIT) <> 0);

control := command;
IF seeded THEN
    control := command OR RUN_BIT;
END_IF;
IF control <> lastControl OR NOT linked THEN
    controlAge := 0;
ELSIF controlAge < 30000 THEN
    controlAge := controlAge + 1;
END_IF;
lastControl := control;

(* The setpoint is used only while it is valid, from our own start to the end of the stop ramp. *)
follow := valid AND (follow OR seeded) AND (state = STATE_RUNNING OR state = STATE_STOPPING);
setpoint := position;
IF follow THEN
    setpoint := outputPosition;
END_IF;
END_FUNCTION_BLOCK
