FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /bootvet ./cmd/bootvet

# GitLab CI runs a job's script in a shell, and diff --base needs Git, so the image has both.
FROM alpine:3.22
RUN apk add --no-cache git
COPY --from=build /bootvet /usr/local/bin/bootvet
COPY LICENSE /licenses/LICENSE
USER 65534
WORKDIR /work
ENTRYPOINT ["bootvet"]
