//go:build !pipec_cluster && !pipec_check

package job

func (spec Spec) start() int { return spec.main(runPlan) }
