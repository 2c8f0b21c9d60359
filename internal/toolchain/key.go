package toolchain

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"
)

// digest names a list of strings.
func digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d:%s", len(part), part) // a hash never fails
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// headSize covers the build ID, a hash of the whole executable that the go
// command stores near its start.
const headSize = 64 << 10

// ownIdentity stands for the code generator and the embedded runtime, at a
// small part of the cost of hashing either.
var ownIdentity = sync.OnceValues(func() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	if runtime.GOOS == "linux" {
		// This is the running file even while an upgrade replaces it.
		path = "/proc/self/exe"
	}
	return identity(path)
})

func identity(executable string) (string, error) {
	file, err := os.Open(executable)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	head := make([]byte, min(headSize, info.Size()))
	if _, err := io.ReadFull(file, head); err != nil {
		return "", err
	}
	// Size and time tell apart executables that were linked without a build ID.
	return digest(string(head), fmt.Sprint(info.Size(), info.ModTime().UnixNano())), nil
}
