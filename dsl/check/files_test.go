package check

import "testing"

func TestFileMistakes(t *testing.T) { goldenMistakes(t, "file_mistakes", shop, Options{}) }
