#include "go_asm.h"
#include "textflag.h"

// Each row of a tile is two registers, lo and hi.

#define START(i, lo, hi) \
	VBROADCASTSS (tile_bias+4*i)(DI), lo \
	VMOVAPS      lo, hi

#define ADD(i, lo, hi) \
	MOVQ   (tile_c+8*i)(DI), AX \
	VADDPS (AX)(R14*1), lo, lo  \
	VADDPS 32(AX)(R14*1), hi, hi

#define STEP(a, scratch, lo, hi) \
	VBROADCASTSS (a)(AX*1), scratch \
	VFMADD231PS  Y12, scratch, lo   \
	VFMADD231PS  Y13, scratch, hi

#define STORE(i, lo, hi) \
	MOVQ    (tile_c+8*i)(DI), AX \
	VMOVUPS lo, (AX)(R14*1)      \
	VMOVUPS hi, 32(AX)(R14*1)

// func multiplyTile(t *tile)
//
// R8 to R13 are the rows of A, and AX is the offset in them. BX walks down B. R14 is the offset of the tile's columns.
TEXT ·multiplyTile(SB), NOSPLIT, $0-8
	MOVQ t+0(FP), DI
	MOVQ (tile_a+0)(DI), R8
	MOVQ (tile_a+8)(DI), R9
	MOVQ (tile_a+16)(DI), R10
	MOVQ (tile_a+24)(DI), R11
	MOVQ (tile_a+32)(DI), R12
	MOVQ (tile_a+40)(DI), R13
	MOVQ tile_aStep(DI), SI
	MOVQ tile_bStep(DI), DX
	XORQ R14, R14

tile:
	START(0, Y0, Y1)
	START(1, Y2, Y3)
	START(2, Y4, Y5)
	START(3, Y6, Y7)
	START(4, Y8, Y9)
	START(5, Y10, Y11)
	CMPB tile_add(DI), $0
	JEQ  multiply
	ADD(0, Y0, Y1)
	ADD(1, Y2, Y3)
	ADD(2, Y4, Y5)
	ADD(3, Y6, Y7)
	ADD(4, Y8, Y9)
	ADD(5, Y10, Y11)

multiply:
	MOVQ tile_b(DI), BX
	ADDQ R14, BX
	MOVQ tile_depth(DI), CX
	XORQ AX, AX
	PCALIGN $32

step:
	VMOVUPS    (BX), Y12
	VMOVUPS    32(BX), Y13
	PREFETCHT0 (BX)(DX*8)
	STEP(R8, Y14, Y0, Y1)
	STEP(R9, Y15, Y2, Y3)
	STEP(R10, Y14, Y4, Y5)
	STEP(R11, Y15, Y6, Y7)
	STEP(R12, Y14, Y8, Y9)
	STEP(R13, Y15, Y10, Y11)
	ADDQ SI, AX
	ADDQ DX, BX
	DECQ CX
	JNE  step

	STORE(0, Y0, Y1)
	STORE(1, Y2, Y3)
	STORE(2, Y4, Y5)
	STORE(3, Y6, Y7)
	STORE(4, Y8, Y9)
	STORE(5, Y10, Y11)
	ADDQ $64, R14
	MOVQ tile_count(DI), AX
	SHLQ $6, AX
	CMPQ R14, AX
	JLT  tile
	VZEROUPPER
	RET

// TERMS loads the seven coefficients at AX, and POLYNOMIAL evaluates them at x by Horner's rule. The last, in Y14, is 1.
#define TERMS \
	VBROADCASTSS 0(AX), Y8   \
	VBROADCASTSS 4(AX), Y9   \
	VBROADCASTSS 8(AX), Y10  \
	VBROADCASTSS 12(AX), Y11 \
	VBROADCASTSS 16(AX), Y12 \
	VBROADCASTSS 20(AX), Y13 \
	VBROADCASTSS 24(AX), Y14

#define POLYNOMIAL(x, result) \
	VMOVAPS     Y8, result     \
	VFMADD213PS Y9, x, result  \
	VFMADD213PS Y10, x, result \
	VFMADD213PS Y11, x, result \
	VFMADD213PS Y12, x, result \
	VFMADD213PS Y13, x, result \
	VFMADD213PS Y14, x, result

// func geluRow(row *float32, count int, terms *[7]float32, scale float32)
//
// It is geluPortably, eight numbers at a time.
TEXT ·geluRow(SB), NOSPLIT, $0-28
	MOVQ         row+0(FP), DI
	MOVQ         count+8(FP), CX
	MOVQ         terms+16(FP), AX
	VBROADCASTSS scale+24(FP), Y7
	TERMS
	VXORPS       Y6, Y6, Y6

next:
	VMOVUPS (DI), Y0
	VSUBPS  Y0, Y6, Y1
	VMAXPS  Y0, Y1, Y1 // |x|
	VMULPS  Y7, Y1, Y2
	POLYNOMIAL(Y2, Y3)
	VMULPS  Y3, Y3, Y3
	VMULPS  Y3, Y3, Y3
	VMULPS  Y3, Y3, Y3
	VMULPS  Y3, Y3, Y3
	VADDPS  Y3, Y3, Y3
	VDIVPS  Y3, Y1, Y1
	VMAXPS  Y0, Y6, Y0
	VSUBPS  Y1, Y0, Y0
	VMOVUPS Y0, (DI)
	ADDQ    $32, DI
	SUBQ    $8, CX
	JGT     next
	VZEROUPPER
	RET

// func softmaxColumns(top *float32, rows, step int, terms *[7]float32, scale, least float32)
//
// It is softmaxPortably on eight columns, in base 2. The whole part of an exponent is added to a float's exponent bits.
TEXT ·softmaxColumns(SB), NOSPLIT, $0-40
	MOVQ         top+0(FP), DI
	MOVQ         rows+8(FP), SI
	MOVQ         step+16(FP), DX
	MOVQ         terms+24(FP), AX
	VBROADCASTSS scale+32(FP), Y7
	VBROADCASTSS least+36(FP), Y6
	TERMS

	VMOVUPS (DI), Y5
	MOVQ    DI, BX
	MOVQ    SI, CX

largest:
	VMAXPS (BX), Y5, Y5
	ADDQ   DX, BX
	DECQ   CX
	JNE    largest

	VXORPS Y4, Y4, Y4
	MOVQ   DI, BX
	MOVQ   SI, CX

power:
	VMOVUPS   (BX), Y0
	VSUBPS    Y5, Y0, Y0
	VMULPS    Y7, Y0, Y0
	VMAXPS    Y6, Y0, Y0
	VCVTPS2DQ Y0, Y1
	VCVTDQ2PS Y1, Y2
	VSUBPS    Y2, Y0, Y0
	POLYNOMIAL(Y0, Y3)
	VPSLLD    $23, Y1, Y1
	VPADDD    Y1, Y3, Y3
	VMOVUPS   Y3, (BX)
	VADDPS    Y3, Y4, Y4
	ADDQ      DX, BX
	DECQ      CX
	JNE       power

	VDIVPS Y4, Y14, Y4

divide:
	VMULPS  (DI), Y4, Y0
	VMOVUPS Y0, (DI)
	ADDQ    DX, DI
	DECQ    SI
	JNE     divide
	VZEROUPPER
	RET
