# Build from the repository's root: docker build -f deploy/Dockerfile -t berth .
FROM node:22-slim AS build
WORKDIR /berth
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-slim
WORKDIR /berth
COPY --from=build /berth/package.json /berth/LICENSE ./
COPY --from=build /berth/node_modules node_modules
COPY --from=build /berth/bin bin
COPY --from=build /berth/dist dist
USER 1000:1000
ENTRYPOINT ["node", "/berth/bin/berth.js"]
CMD ["schedule", "--listen", ":10259"]
