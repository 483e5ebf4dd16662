/* SPDX-License-Identifier: BSD-3-Clause */
/* The stand-in for cuBLASLt, as far as it takes to give one product's algorithm to another. */
#include "cublas_calls.h"

#include <cublasLt.h>
#include <stdlib.h>
#include <string.h>

enum { OPERANDS = 4, DEFAULT_ALIGNMENT = 256, SIGNATURE = 0x51A1607 };

struct cublasLtContext {
    int device;
    sim_blas_call checked; /* the last product that cublasLtMatmulAlgoCheck() has allowed */
};

/* What the opaque types hold here. */

typedef struct {
    int64_t rows, cols, ld;
} layout;

typedef struct {
    int32_t op_a, op_b;
} operation;

typedef struct {
    uint32_t alignment[OPERANDS]; /* that the caller promises for A, B, C and D */
} preference;

typedef struct {
    int signature;
    operation operation;
    preference preference;
} algorithm;

cublasStatus_t cublasLtCreate(cublasLtHandle_t *lightHandle)
{
    SIM_MAY_FAIL(CUBLAS_STATUS_EXECUTION_FAILED);
    *lightHandle = sim_allocate(sizeof **lightHandle);
    (*lightHandle)->device = sim_current_device();
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t lightHandle)
{
    SIM_MAY_FAIL(CUBLAS_STATUS_EXECUTION_FAILED);
    free(lightHandle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *matLayout, cudaDataType type,
                                          uint64_t rows, uint64_t cols, int64_t ld)
{
    SIM_MAY_FAIL(CUBLAS_STATUS_EXECUTION_FAILED);
    if (type != CUDA_R_64F || ld < (int64_t)rows)
        sim_fail("a matrix layout is not FP64, or its leading dimension is too small");
    layout *made = sim_allocate(sizeof *made);
    *made = (layout){(int64_t)rows, (int64_t)cols, ld};
    *matLayout = (cublasLtMatrixLayout_t)made;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t matLayout)
{
    SIM_MAY_FAIL(CUBLAS_STATUS_EXECUTION_FAILED);
    free(matLayout);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *matmulDesc,
                                        cublasComputeType_t computeType, cudaDataType_t scaleType)
{
    SIM_MAY_FAIL(CUBLAS_STATUS_EXECUTION_FAILED);
    if (computeType != CUBLAS_COMPUTE_64F || scaleType != CUDA_R_64F)
        sim_fail("compute type %d is not native FP64 at full speed", computeType);
    *matmulDesc = sim_allocate(sizeof(operation));
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t matmulDesc,
                                              cublasLtMatmulDescAttributes_t attr, const void *buf,
                                              size_t sizeInBytes)
{
    SIM_MAY_FAIL(CUBLAS_STATUS_EXECUTION_FAILED);
    operation *op = (operation *)matmulDesc;
    if (attr != CUBLASLT_MATMUL_DESC_TRANSA && attr != CUBLASLT_MATMUL_DESC_TRANSB)
        sim_fail("attribute %d of an operation is not simulated", attr);
    if (sizeInBytes != sizeof(int32_t))
        return CUBLAS_STATUS_INVALID_VALUE;
    memcpy(attr == CUBLASLT_MATMUL_DESC_TRANSA ? &op->op_a : &op->op_b, buf, sizeInBytes);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t matmulDesc)
{
    SIM_MAY_FAIL(CUBLAS_STATUS_EXECUTION_FAILED);
    free(matmulDesc);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *pref)
{
    SIM_MAY_FAIL(CUBLAS_STATUS_EXECUTION_FAILED);
    preference *made = sim_allocate(sizeof *made);
    for (int i = 0; i < OPERANDS; i++)
        made->alignment[i] = DEFAULT_ALIGNMENT;
    *pref = (cublasLtMatmulPreference_t)made;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t pref,
                                                    cublasLtMatmulPreferenceAttributes_t attr,
                                                    const void *buf, size_t sizeInBytes)
{
    SIM_MAY_FAIL(CUBLAS_STATUS_EXECUTION_FAILED);
    const int operand = (int)attr - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES;
    if (operand < 0 || operand >= OPERANDS)
        sim_fail("attribute %d of a preference is not simulated", attr);
    if (sizeInBytes != sizeof(uint32_t))
        return CUBLAS_STATUS_INVALID_VALUE;
    memcpy(&((preference *)pref)->alignment[operand], buf, sizeInBytes);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t pref)
{
    SIM_MAY_FAIL(CUBLAS_STATUS_EXECUTION_FAILED);
    free(pref);
    return CUBLAS_STATUS_SUCCESS;
}

/* A layout describes a matrix as it is stored, before any transposition. */
static sim_blas_call call_for(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                              const cublasLtMatrixLayout_t layouts[OPERANDS])
{
    const operation op = *(operation *)description;
    const layout a = *(layout *)layouts[0], b = *(layout *)layouts[1], c = *(layout *)layouts[2];
    const bool plain_a = op.op_a == CUBLAS_OP_N, plain_b = op.op_b == CUBLAS_OP_N;
    const int64_t k = plain_a ? a.cols : a.rows;
    sim_require_device(handle->device, "the cuBLASLt handle");
    if ((plain_a ? a.rows : a.cols) != c.rows || (plain_b ? b.cols : b.rows) != c.cols ||
        (plain_b ? b.rows : b.cols) != k || memcmp(layouts[3], &c, sizeof c) != 0)
        sim_fail("the layouts of a product do not agree");
    return (sim_blas_call){.op_a = plain_a ? CblasNoTrans : CblasTrans,
                           .op_b = plain_b ? CblasNoTrans : CblasTrans,
                           .m = (int)c.rows,
                           .n = (int)c.cols,
                           .k = (int)k,
                           .lda = (int)a.ld,
                           .ldb = (int)b.ld,
                           .ldc = (int)c.ld};
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t operationDesc, cublasLtMatrixLayout_t Adesc,
    cublasLtMatrixLayout_t Bdesc, cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
    cublasLtMatmulPreference_t pref, int requestedAlgoCount,
    cublasLtMatmulHeuristicResult_t heuristicResultsArray[], int *returnAlgoCount)
{
    SIM_MAY_FAIL(CUBLAS_STATUS_EXECUTION_FAILED);
    const sim_blas_call c = call_for(lightHandle, operationDesc,
                                     (cublasLtMatrixLayout_t[]){Adesc, Bdesc, Cdesc, Ddesc});
    if (requestedAlgoCount != 1 || c.m < 16384 || c.n < 16384 || c.k < 1024)
        sim_fail("only the best algorithm for a large product is simulated");
    *returnAlgoCount = sim_config()->fault != SIM_NO_ALGORITHM;
    if (*returnAlgoCount == 0)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    const algorithm found = {SIGNATURE, *(operation *)operationDesc, *(preference *)pref};
    heuristicResultsArray[0] = (cublasLtMatmulHeuristicResult_t){0};
    memcpy(&heuristicResultsArray[0].algo, &found, sizeof found);
    return CUBLAS_STATUS_SUCCESS;
}

static algorithm algorithm_of(const cublasLtMatmulAlgo_t *opaque)
{
    algorithm a = {0};
    if (opaque)
        memcpy(&a, opaque, sizeof a);
    if (a.signature != SIGNATURE)
        sim_fail("an algorithm is used that the heuristic has not given");
    return a;
}

/* The kernel loads pairs of elements. As on a card, addresses are not checked here. */
cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t lightHandle,
                                       cublasLtMatmulDesc_t operationDesc,
                                       cublasLtMatrixLayout_t Adesc, cublasLtMatrixLayout_t Bdesc,
                                       cublasLtMatrixLayout_t Cdesc, cublasLtMatrixLayout_t Ddesc,
                                       const cublasLtMatmulAlgo_t *algo,
                                       cublasLtMatmulHeuristicResult_t *result)
{
    const algorithm a = algorithm_of(algo);
    const sim_blas_call c = call_for(lightHandle, operationDesc,
                                     (cublasLtMatrixLayout_t[]){Adesc, Bdesc, Cdesc, Ddesc});
    if (memcmp(&a.operation, operationDesc, sizeof a.operation) != 0 ||
        (c.m | c.n | c.k | c.lda | c.ldb | c.ldc) % 2 != 0)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    lightHandle->checked = c;
    result->workspaceSize = 0;
    return CUBLAS_STATUS_SUCCESS;
}

static bool same_product(sim_blas_call a, sim_blas_call b)
{
    return a.op_a == b.op_a && a.op_b == b.op_b && a.m == b.m && a.n == b.n && a.k == b.k &&
           a.lda == b.lda && a.ldb == b.ldb && a.ldc == b.ldc;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t lightHandle, cublasLtMatmulDesc_t computeDesc,
                              const void *alpha, const void *A, cublasLtMatrixLayout_t Adesc,
                              const void *B, cublasLtMatrixLayout_t Bdesc, const void *beta,
                              const void *C, cublasLtMatrixLayout_t Cdesc, void *D,
                              cublasLtMatrixLayout_t Ddesc, const cublasLtMatmulAlgo_t *algo,
                              void *workspace, size_t workspaceSizeInBytes, cudaStream_t stream)
{
    SIM_MAY_FAIL(CUBLAS_STATUS_EXECUTION_FAILED);
    const char *name = "cublasLtMatmul";
    const algorithm a = algorithm_of(algo);
    const void *operands[] = {A, B, C, D};
    sim_blas_call c =
        call_for(lightHandle, computeDesc, (cublasLtMatrixLayout_t[]){Adesc, Bdesc, Cdesc, Ddesc});
    sim_refuse_emulation();
    if (!same_product(c, lightHandle->checked))
        sim_fail("%s is given an algorithm that was not checked for its product", name);
    if (C != D || workspace || workspaceSizeInBytes)
        sim_fail("%s is simulated only in place, and without a workspace", name);
    for (int i = 0; i < OPERANDS; i++)
        if ((uintptr_t)operands[i] % a.preference.alignment[i] != 0)
            sim_fail("%s is given an operand that is less aligned than the preference said", name);
    if (sim_config()->fault == SIM_LT_REFUSES)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    if (cudaGetLastError())
        return CUBLAS_STATUS_EXECUTION_FAILED;
    c.alpha = *(const double *)alpha;
    c.beta = *(const double *)beta;
    sim_op op = sim_gemm_op(name, c, A, B, D);
    op.work.large_tiles = true;
    sim_enqueue(stream, op, &c, sizeof c);
    return CUBLAS_STATUS_SUCCESS;
}
