#include "go_asm.h"
#include "textflag.h"

// Each row of a tile is four registers, p to s. V24 to V27 hold a row of B.

#define CLEAR(p, q, r, s) \
	VEOR p.B16, p.B16, p.B16 \
	VEOR q.B16, q.B16, q.B16 \
	VEOR r.B16, r.B16, r.B16 \
	VEOR s.B16, s.B16, s.B16

#define LOAD(i, p, q, r, s) \
	MOVD (tile_c+8*i)(R0), R7 \
	ADD  R14, R7              \
	VLD1 (R7), [p.S4, q.S4, r.S4, s.S4]

#define STEP(a, step, scratch, p, q, r, s) \
	VLD1R (a), [scratch.S4]        \
	ADD   step, a                  \
	VFMLA V24.S4, scratch.S4, p.S4 \
	VFMLA V25.S4, scratch.S4, q.S4 \
	VFMLA V26.S4, scratch.S4, r.S4 \
	VFMLA V27.S4, scratch.S4, s.S4

#define STORE(i, p, q, r, s) \
	MOVD (tile_c+8*i)(R0), R7 \
	ADD  R14, R7              \
	VST1 [p.S4, q.S4, r.S4, s.S4], (R7)

// func multiplyTile(t *tile)
//
// R8 to R13 walk along the rows of A, and R3 down B. R14 is the offset of the tile's columns.
TEXT ·multiplyTile(SB), NOSPLIT, $0-8
	MOVD t+0(FP), R0
	MOVD tile_aStep(R0), R1
	MOVD tile_bStep(R0), R2
	MOVD tile_count(R0), R5
	MOVD ZR, R14

tile:
	MOVBU tile_add(R0), R7
	CBZ   R7, clear
	LOAD(0, V0, V1, V2, V3)
	LOAD(1, V4, V5, V6, V7)
	LOAD(2, V8, V9, V10, V11)
	LOAD(3, V12, V13, V14, V15)
	LOAD(4, V16, V17, V18, V19)
	LOAD(5, V20, V21, V22, V23)
	B     bias

clear:
	CLEAR(V0, V1, V2, V3)
	CLEAR(V4, V5, V6, V7)
	CLEAR(V8, V9, V10, V11)
	CLEAR(V12, V13, V14, V15)
	CLEAR(V16, V17, V18, V19)
	CLEAR(V20, V21, V22, V23)

bias:
	// The bias is one more column of A, times a row of ones.
	FMOVS $1.0, F24
	VDUP  V24.S[0], V24.S4
	VMOV  V24.B16, V25.B16
	VMOV  V24.B16, V26.B16
	VMOV  V24.B16, V27.B16
	ADD   $tile_bias, R0, R7
	STEP(R7, $4, V28, V0, V1, V2, V3)
	STEP(R7, $4, V29, V4, V5, V6, V7)
	STEP(R7, $4, V30, V8, V9, V10, V11)
	STEP(R7, $4, V31, V12, V13, V14, V15)
	STEP(R7, $4, V28, V16, V17, V18, V19)
	STEP(R7, $4, V29, V20, V21, V22, V23)

	LDP  (tile_a+0)(R0), (R8, R9)
	LDP  (tile_a+16)(R0), (R10, R11)
	LDP  (tile_a+32)(R0), (R12, R13)
	MOVD tile_b(R0), R3
	ADD  R14, R3
	MOVD tile_depth(R0), R4

step:
	VLD1 (R3), [V24.S4, V25.S4, V26.S4, V27.S4]
	ADD  R2, R3
	STEP(R8, R1, V28, V0, V1, V2, V3)
	STEP(R9, R1, V29, V4, V5, V6, V7)
	STEP(R10, R1, V30, V8, V9, V10, V11)
	STEP(R11, R1, V31, V12, V13, V14, V15)
	STEP(R12, R1, V28, V16, V17, V18, V19)
	STEP(R13, R1, V29, V20, V21, V22, V23)
	SUBS $1, R4
	BNE  step

	STORE(0, V0, V1, V2, V3)
	STORE(1, V4, V5, V6, V7)
	STORE(2, V8, V9, V10, V11)
	STORE(3, V12, V13, V14, V15)
	STORE(4, V16, V17, V18, V19)
	STORE(5, V20, V21, V22, V23)
	ADD  $64, R14
	SUBS $1, R5
	BNE  tile
	RET
