# Unpacks the release into $release, which is removed on exit. Source it from the root of a clone.
commit=1e1be8f
release=$(mktemp -d)
trap 'rm -rf "$release"' EXIT
git archive $commit | tar -x -C "$release"
