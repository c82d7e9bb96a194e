"""Why a requirement has its verdict at a step. Verdicts come from the C core; this only picks the reasons."""
