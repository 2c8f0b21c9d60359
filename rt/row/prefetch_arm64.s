//go:build !purego

#include "textflag.h"

TEXT ·Prefetch(SB), NOSPLIT, $0-32
	MOVD rows_base+0(FP), R0
	MOVD rows_len+8(FP), R1
	MOVD offset+24(FP), R2
	B    test

loop:
	MOVD.P 8(R0), R3
	ADD    R2, R3
	PRFM   (R3), PLDL1KEEP
	PRFM   64(R3), PLDL1KEEP

test:
	SUBS $1, R1
	BGE  loop
	RET
