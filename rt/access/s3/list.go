package s3

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/pipec-dev/pipec/rt/access"
	"github.com/pipec-dev/pipec/rt/index"
)

func (s *store) List(ctx context.Context, pattern string) ([]access.Object, error) {
	found, err := s.find(ctx, pattern)
	if err == nil && len(found) == 0 {
		return nil, fmt.Errorf("%s: no files match", pattern)
	}
	slices.SortFunc(found, func(a, b access.Object) int { return cmp.Compare(a.Path, b.Path) })
	return found, failed("read", pattern, err)
}

func (o object) found(info minio.ObjectInfo) access.Object {
	return access.Object{Path: o.sibling(info.Key).String(), Version: info.ETag, Size: info.Size}
}

func (s *store) find(ctx context.Context, pattern string) (found []access.Object, err error) {
	prefix, err := s.at(pattern)
	if err != nil {
		return nil, err
	}
	if wild := strings.IndexAny(prefix.key, "*?["); wild >= 0 {
		prefix.key = prefix.key[:wild]
	} else if prefix.key != "" && !strings.HasSuffix(prefix.key, "/") {
		if info, err := prefix.stat(ctx); err != nil || info.ETag != "" {
			return []access.Object{prefix.found(info)}, err
		}
		prefix.key += "/"
	}
	listed, err := prefix.list(ctx, true)
	if err != nil {
		return nil, err
	}
	parts, folders := map[string]minio.ObjectInfo{}, map[string]bool{}
	for _, info := range listed {
		folder, name := path.Split(info.Key)
		switch {
		case !access.Reaches(pattern, prefix.sibling(info.Key).String()):
		case isPart(name):
			parts[info.Key], folders[folder] = info, true
		default:
			found = append(found, prefix.found(info))
		}
	}
	// A part counts only once its folder's index lists it.
	for folder := range folders {
		names, err := prefix.sibling(folder + index.FileName).indexedParts(ctx)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if info, ok := parts[folder+name]; ok {
				found = append(found, prefix.found(info))
			} else if missing := prefix.sibling(folder + name).String(); access.Reaches(pattern, missing) {
				return nil, errors.New(missing + " is in its folder's index, but is missing")
			}
		}
	}
	return found, nil
}

func (o object) indexedParts(ctx context.Context) (names []string, err error) {
	body, _, _, err := o.client.GetObject(ctx, o.bucket, o.key, minio.GetObjectOptions{})
	if code(err) == minio.NoSuchKey {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = body.Close() }() // it was only read
	var listing struct{ Parts []struct{ File string } }
	if err := json.NewDecoder(body).Decode(&listing); err != nil {
		return nil, fmt.Errorf("%s: %w", o, err)
	}
	for _, part := range listing.Parts {
		names = append(names, part.File)
	}
	return names, nil
}
