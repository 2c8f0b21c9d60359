//go:build !purego

#include "textflag.h"

TEXT ·Prefetch(SB), NOSPLIT, $0-32
	MOVQ rows_base+0(FP), SI
	MOVQ rows_len+8(FP), CX
	MOVQ offset+24(FP), DX
	JMP  test

loop:
	MOVQ       (SI), AX
	PREFETCHT0 (AX)(DX*1)
	PREFETCHT0 64(AX)(DX*1)
	ADDQ       $8, SI

test:
	DECQ CX
	JGE  loop
	RET
