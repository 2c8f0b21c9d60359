//go:build pipec_check

package row

const checked = true
