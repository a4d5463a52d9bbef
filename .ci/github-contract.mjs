// Run by .ci/github-contract. Holds the tests' requests and replies to GitHub's API descriptions,
// and gives opgate every example of the events that it reads.

import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

import { validate as validateGraphql } from "@octokit/graphql-schema";
import Ajv from "ajv";
import addFormats from "ajv-formats";

const [log, opgate] = process.argv.slice(2);
const here = dirname(log);
const problems = new Set();
const exchanges = [...new Set(readFileSync(log, "utf8").trim().split("\n"))].map((line) => JSON.parse(line));

/** OpenAPI 3.0's `nullable` as JSON Schema says it, without the examples, whose keys look like keywords. */
function asJsonSchema(key, value) {
  if (key === "example" || key === "examples") return undefined;
  if (value?.nullable !== true) return value;
  const { nullable, ...rest } = value;
  return { anyOf: [rest, { type: "null" }] };
}

function checkRest(name) {
  const path = join(here, `node_modules/@octokit/openapi/generated/${name}.json`);
  const { paths, components } = JSON.parse(readFileSync(path, "utf8"), asJsonSchema);
  const ajv = addFormats(new Ajv({ strict: false, logger: false, inlineRefs: false }));
  ajv.addSchema({ components }, "api");
  const follow = (item) => (item?.$ref ? item.$ref.split("/").slice(2).reduce((at, key) => at[key], components) : item);
  const compiled = new Map();
  const check = (what, schema, value) => {
    if (!compiled.has(schema)) {
      compiled.set(schema, ajv.compile(JSON.parse(JSON.stringify(schema).replaceAll('"#/components', '"api#/components'))));
    }
    const validate = compiled.get(schema);
    if (!validate(value)) problems.add(`${name}: ${what}: ${ajv.errorsText(validate.errors.slice(0, 3))}`);
  };
  // A ref's name may hold slashes. The route with the most fixed parts wins.
  const routes = Object.keys(paths)
    .map((route) => [route, new RegExp(`^/api/v3${route.replace(/{ref}$/, ".+").replace(/{.+?}/g, "[^/]+")}$`)])
    .sort(([a], [b]) => b.replace(/{.+?}/g, "").length - a.replace(/{.+?}/g, "").length);

  const used = new Set();
  for (const { method, url, request, status, reply } of exchanges) {
    const { pathname, searchParams } = new URL(url);
    if (pathname === "/api/graphql") continue;
    // Enterprise Server has no stacks, and so names none to be asked about.
    if (name.startsWith("ghes") && pathname.includes("/stacks/")) continue;
    const [route] = routes.find(([route, form]) => form.test(pathname) && paths[route][method.toLowerCase()]) ?? [];
    if (!route) {
      problems.add(`${name}: there is no ${method} ${pathname}`);
      continue;
    }
    const [operation, what] = [paths[route][method.toLowerCase()], `${method} ${route}`];
    used.add(what);
    for (const [key, text] of searchParams) {
      const parameter = operation.parameters.map(follow).find((one) => one.in === "query" && one.name === key);
      if (!parameter) problems.add(`${name}: ${what} has no parameter ${key}`);
      else check(`${what} ?${key}`, parameter.schema, parameter.schema.type === "integer" ? Number(text) : text);
    }
    const body = operation.requestBody?.content["application/json"].schema;
    if (body) check(`${what} request`, body, request);
    for (const key of Object.keys(request ?? {})) {
      if (!body?.properties?.[key]) problems.add(`${name}: ${what} takes no ${key}`);
    }
    // Any request can be refused, though the description lists that for only some.
    const response = follow(operation.responses[status]);
    if (!response && status < 400) problems.add(`${name}: ${what} never answers ${status}`);
    const schema = response?.content?.["application/json"]?.schema;
    if (schema) check(`${what} ${status}`, schema, reply);
  }
  console.log(`${name}: ${exchanges.length} exchanges, ${used.size} operations`);
}

function checkGraphql() {
  const queries = new Set(exchanges.map(({ request }) => request?.query).filter(Boolean));
  for (const query of queries) {
    for (const error of validateGraphql(query)) problems.add(`GraphQL: ${error.message}`);
  }
  console.log(`GraphQL: ${queries.size} documents`);
}

/** Each example must lead to a first request for the thing that it is about. */
async function checkEvents() {
  const pull = ({ pull_request }) => `/pulls/${pull_request.number}`;
  const expected = {
    pull_request: pull,
    pull_request_review: pull,
    pull_request_review_comment: pull,
    issue_comment: ({ issue }) => issue.pull_request && `/pulls/${issue.number}`,
    workflow_run: () => "/pulls",
    merge_group: ({ action, merge_group }) => action !== "destroyed" && `/commits/${merge_group.head_sha}/statuses`,
  };
  let asked = [];
  const server = createServer((request, reply) => {
    asked.push(request.url.split("?")[0].replace("/repos/acme/widgets", ""));
    reply.writeHead(404).end("{}");
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = {
    GITHUB_API_URL: url,
    GITHUB_GRAPHQL_URL: url,
    GITHUB_SERVER_URL: url,
    GITHUB_REPOSITORY: "acme/widgets",
    GITHUB_TOKEN: "unused",
    GITHUB_EVENT_PATH: join(here, "event.json"),
  };
  let count = 0;
  for (const { name, examples } of createRequire(import.meta.url)("@octokit/webhooks-examples")) {
    for (const payload of expected[name] ? examples : []) {
      [asked, count] = [[], count + 1];
      writeFileSync(env.GITHUB_EVENT_PATH, JSON.stringify(payload));
      const options = { env: { ...env, GITHUB_EVENT_NAME: name } };
      const failure = await new Promise((done) => execFile(opgate, ["review"], options, done));
      const path = expected[name](payload);
      if (path ? !asked.includes(path) : failure || asked.length) {
        problems.add(`${name} ${payload.action}: expected ${path || "no request"}, got [${asked}] ${failure?.message}`);
      }
    }
  }
  server.close();
  console.log(`events: ${count} examples`);
}

["api.github.com", "ghes-3.17"].forEach(checkRest);
checkGraphql();
await checkEvents();
problems.forEach((problem) => console.error(problem));
process.exitCode = problems.size ? 1 : 0;
