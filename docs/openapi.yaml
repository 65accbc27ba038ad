openapi: 3.1.0
info:
  title: Laurel Playground
  version: "1"
  description: >-
    The routes of `laurel serve`. Later releases may add fields to an answer, so ignore those that
    you do not know. Any route answers 405, with a Problem, to another method.
  license: { name: MIT, identifier: MIT }
servers:
  - url: http://127.0.0.1:8080

paths:
  /api/info:
    get:
      operationId: info
      summary: What this server offers
      responses:
        "200":
          description: The Dafny versions, the model, the sandbox and the course.
          content: { application/json: { schema: { $ref: "#/components/schemas/Info" } } }
        "403": { $ref: "#/components/responses/Forbidden" }

  /api/token:
    post:
      operationId: token
      summary: Get a turn of your own in the queue
      responses:
        "200":
          description: A token for the Laurel-Token header.
          content:
            application/json:
              schema: { type: object, required: [token], properties: { token: { type: string } } }
        "403": { $ref: "#/components/responses/Forbidden" }
        "429": { $ref: "#/components/responses/TooMany" }

  /api/check:
    post:
      operationId: check
      summary: Have Dafny check a program
      parameters: [{ $ref: "#/components/parameters/Token" }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/CheckRequest" } } }
      responses:
        "200":
          description: >-
            Any number of verdicts, each as soon as it is known, and then one report or one failure.
            The schema is that of one line. A stream that ends with neither has no result, and the
            request is safe to repeat. Closing the connection cancels the check.
          content: { application/x-ndjson: { schema: { $ref: "#/components/schemas/CheckLine" } } }
        "400": { $ref: "#/components/responses/Malformed" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "408": { $ref: "#/components/responses/TooSlow" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJson" }
        "422": { $ref: "#/components/responses/NotOnOffer" }
        "429": { $ref: "#/components/responses/TooMany" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/queue:
    get:
      operationId: queue
      summary: Ask where your check stands in the queue
      parameters: [{ $ref: "#/components/parameters/Token" }]
      responses:
        "200":
          description: >-
            The place, from 1, of your foremost check that waits for a worker, or null if none does.
          content:
            application/json:
              schema: { type: object, required: [place], properties: { place: { type: [integer, "null"] } } }
        "403": { $ref: "#/components/responses/Forbidden" }

  /api/convert:
    post:
      operationId: convert
      summary: Have Dafny translate a program to JavaScript, or format a file
      parameters: [{ $ref: "#/components/parameters/Token" }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ConvertRequest" } } }
      responses:
        "200":
          description: The script or the formatted file. Nothing was verified, and nothing was run.
          content:
            application/json:
              schema: { type: object, required: [text], properties: { text: { type: string } } }
        "400": { $ref: "#/components/responses/Malformed" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "408": { $ref: "#/components/responses/TooSlow" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJson" }
        "422": { $ref: "#/components/responses/NotOnOffer" }
        "429": { $ref: "#/components/responses/TooMany" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/sample:
    post:
      operationId: sample
      summary: Draw replies from the language model
      parameters: [{ $ref: "#/components/parameters/Token" }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/SampleRequest" } } }
      responses:
        "200":
          description: At least one reply, and at most `count`.
          content:
            application/json:
              schema:
                type: object
                required: [replies]
                properties: { replies: { type: array, minItems: 1, items: { type: string } } }
        "400": { $ref: "#/components/responses/Malformed" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/Absent" }
        "408": { $ref: "#/components/responses/TooSlow" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "415": { $ref: "#/components/responses/NotJson" }
        "422": { $ref: "#/components/responses/NotOnOffer" }
        "429": { $ref: "#/components/responses/TooMany" }
        "502": { $ref: "#/components/responses/NoReply" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/course:
    get:
      operationId: course
      summary: The course, with only the solutions and hints that its ladders lead to
      responses:
        "200":
          description: The course.
          content: { application/json: { schema: { $ref: "#/components/schemas/Course" } } }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/Absent" }

  /healthz:
    get:
      operationId: health
      summary: Whether the server accepts requests
      responses:
        "200":
          description: It does, with or without Valkey.
          content: { text/plain: { schema: { const: "ok\n" } } }
        "403": { $ref: "#/components/responses/Forbidden" }

  /metrics:
    get:
      operationId: metrics
      summary: Counts for Prometheus
      responses:
        "200":
          description: The metrics that the deployment guide lists.
          content: { application/openmetrics-text: { schema: { type: string } } }
        "403": { $ref: "#/components/responses/Forbidden" }

components:
  parameters:
    Token:
      name: Laurel-Token
      in: header
      description: Without a valid one, requests share a turn with the others from their address.
      schema: { type: string }

  responses:
    Malformed:
      description: The body is not what the route takes.
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    Forbidden:
      description: >-
        The Host or Origin is not accepted, the class code is missing or wrong, or the course is
        assessed and this is a search.
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    Absent:
      description: This server has no model, or no course.
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    TooSlow:
      description: The body took over a minute to arrive.
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    TooLarge:
      description: The body or the prompt is past its limit.
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    NotJson:
      description: The Content-Type is not application/json.
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    NotOnOffer:
      description: >-
        The program is past a limit or uses something that is not allowed, there is no such Dafny,
        Dafny cannot translate or format it, or the count of samples is out of range.
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    TooMany:
      description: Past a rate, a share of the queue or the model's budget.
      headers: { Retry-After: { $ref: "#/components/headers/Retry-After" } }
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    NoReply:
      description: The model gave no reply.
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }
    Unavailable:
      description: >-
        The queue is full, the wait was too long or the server is shutting down. For the model,
        Valkey cannot be reached.
      headers: { Retry-After: { $ref: "#/components/headers/Retry-After" } }
      content: { application/json: { schema: { $ref: "#/components/schemas/Problem" } } }

  headers:
    Retry-After:
      description: The seconds to wait.
      required: true
      schema: { type: integer }

  schemas:
    Problem:
      type: object
      required: [message]
      properties:
        message: { type: string, description: The cause in words for the user. }

    Info:
      type: object
      required: [dafny, model, sandboxed, course]
      properties:
        dafny:
          description: The default comes first.
          type: array
          items: { $ref: "#/components/schemas/DafnyVersion" }
        model:
          type: [object, "null"]
          required: [name, hosted_at, needs_class_code]
          properties:
            name: { type: string }
            hosted_at:
              description: Where prompts go, or null if they stay on the server's machine.
              type: [string, "null"]
            needs_class_code: { type: boolean }
        sandboxed: { type: boolean }
        course:
          type: [object, "null"]
          required: [assessed]
          properties: { assessed: { type: boolean } }

    DafnyVersion:
      type: object
      required: [major, minor, patch]
      properties:
        major: { $ref: "#/components/schemas/Count" }
        minor: { $ref: "#/components/schemas/Count" }
        patch: { $ref: "#/components/schemas/Count" }

    Count: { type: integer, minimum: 0, maximum: 4294967295 }
    OptionalCount: { type: [integer, "null"], minimum: 0, maximum: 4294967295 }

    CheckRequest:
      type: object
      required: [query]
      properties:
        dafny:
          description: One of the versions on offer. Without it, the default.
          oneOf: [{ $ref: "#/components/schemas/DafnyVersion" }, { type: "null" }]
        query:
          type: object
          required: [files, scope]
          properties:
            files:
              description: One program. An `include` finds only these files.
              type: array
              items: { $ref: "#/components/schemas/SourceFile" }
            scope:
              oneOf:
                - enum: [resolve, everything]
                - type: object
                  required: [members]
                  properties:
                    members:
                      description: Qualified names, such as Module.Lemma.
                      type: array
                      items: { type: string }
            options: { $ref: "#/components/schemas/Options" }
            budget: { $ref: "#/components/schemas/Budget" }
            priority: { enum: [interactive, search], default: interactive }

    ConvertRequest:
      type: object
      required: [files, into]
      properties:
        dafny:
          description: One of the versions on offer. Without it, the default.
          oneOf: [{ $ref: "#/components/schemas/DafnyVersion" }, { type: "null" }]
        files: { type: array, items: { $ref: "#/components/schemas/SourceFile" } }
        options: { $ref: "#/components/schemas/Options" }
        into:
          description: A script that calls Main, one that calls each test, or the first file formatted.
          enum: [main, tests, formatted]

    SourceFile:
      type: object
      required: [name, text]
      properties:
        name: { type: string, description: A relative path that ends in .dfy. }
        text: { type: string }

    Options:
      description: Dafny's options of the same names. Those left out have Dafny's default.
      type: object
      additionalProperties: false
      properties:
        function_syntax_3: { type: boolean }
        unicode_char: { type: [boolean, "null"] }
        standard_libraries: { type: boolean }
        disable_nonlinear_arithmetic: { type: boolean }
        relax_definite_assignment: { type: boolean }
        isolate_assertions: { type: boolean }

    Budget:
      type: object
      properties:
        resources:
          description: Z3's units for each batch of assertions, held to the server's limit.
          $ref: "#/components/schemas/OptionalCount"
        seconds:
          description: The time for each batch, held to the server's limit.
          $ref: "#/components/schemas/OptionalCount"
        every_error: { type: boolean, description: Go past Dafny's five errors a member. }
        counterexample: { type: boolean, description: Add the solver's model to each error's message. Dafny before 4.5 ignores this. }
        seed:
          description: Start Dafny afresh with this solver seed, or its own for 0, and count its effort.
          $ref: "#/components/schemas/OptionalCount"

    CheckLine:
      oneOf:
        - type: object
          required: [verdict]
          properties: { verdict: { $ref: "#/components/schemas/MemberVerdict" } }
        - type: object
          required: [report]
          properties: { report: { $ref: "#/components/schemas/Report" } }
        - type: object
          required: [failure]
          properties:
            failure:
              description: Dafny gave no report. A failed proof is a report, not a failure.
              type: object
              required: [kind, message]
              properties:
                kind: { enum: [refused, busy, crashed, unavailable] }
                message: { type: string }

    Report:
      type: object
      required: [dafny, resolved, diagnostics, members]
      properties:
        dafny: { $ref: "#/components/schemas/DafnyVersion" }
        resolved: { type: boolean }
        diagnostics:
          description: The warnings, and the errors that belong to no member.
          type: array
          items: { $ref: "#/components/schemas/Diagnostic" }
        members:
          description: In source order. A member that is left out is not proved.
          type: array
          items: { $ref: "#/components/schemas/MemberVerdict" }

    MemberVerdict:
      type: object
      required: [name, location, verdict, errors]
      properties:
        name: { type: string }
        location: { $ref: "#/components/schemas/Location" }
        verdict: { enum: [proved, not_proved, out_of_resources] }
        errors: { type: array, items: { $ref: "#/components/schemas/Diagnostic" } }
        resources: { type: integer, description: "Z3's units, in the report of a check with a seed." }

    Diagnostic:
      type: object
      required: [severity, location, message, related]
      properties:
        severity: { enum: [error, warning] }
        location: { $ref: "#/components/schemas/OptionalLocation" }
        message: { type: string }
        related:
          type: array
          items:
            type: object
            required: [location, message]
            properties:
              location: { $ref: "#/components/schemas/OptionalLocation" }
              message: { type: string }

    Location:
      type: object
      required: [file, span]
      properties:
        file: { type: integer, description: An index into the query's files. }
        span:
          description: UTF-8 byte offsets.
          type: object
          required: [start, end]
          properties: { start: { type: integer }, end: { type: integer } }
    OptionalLocation:
      oneOf: [{ $ref: "#/components/schemas/Location" }, { type: "null" }]

    SampleRequest:
      type: object
      required: [prompt, count]
      properties:
        prompt:
          type: object
          required: [system, messages]
          properties:
            system: { type: string }
            messages:
              description: User and assistant in turn, starting and ending with the user.
              type: array
              items:
                type: object
                required: [role, content]
                properties: { role: { enum: [user, assistant] }, content: { type: string } }
        count: { type: integer, minimum: 1 }
        class_code: { type: [string, "null"] }

    Course:
      type: object
      required: [id, title, assessed, exercises]
      properties:
        id: { type: string, description: What students' progress is kept under. }
        title: { type: string }
        assessed: { type: boolean }
        exercises: { type: array, items: { $ref: "#/components/schemas/Exercise" } }

    Exercise:
      type: object
      required: [title, starter, libraries, solution, tasks, settings, template]
      properties:
        title: { type: string }
        starter: { $ref: "#/components/schemas/SourceFile" }
        libraries: { type: array, items: { $ref: "#/components/schemas/SourceFile" } }
        solution: { type: [string, "null"] }
        tasks:
          type: array
          items:
            type: object
            required: [name, points, hints]
            properties:
              name: { type: string }
              points: { type: number }
              hints: { type: array, items: { type: string } }
              any_contract:
                description: Any true contract or definition earns the points.
                type: boolean
        settings:
          type: object
          required: [may_change, ladder, dafny, options, budget]
          properties:
            may_change: { type: array, items: { enum: [proofs, bodies, helpers, code] } }
            ladder: { enum: [none, where, why, example, answer] }
            dafny:
              oneOf: [{ $ref: "#/components/schemas/DafnyVersion" }, { type: "null" }]
            options: { $ref: "#/components/schemas/Options" }
            budget: { $ref: "#/components/schemas/Budget" }
        template:
          description: What the starter leaves open, for the page's own grader. Its content is opaque.
          type: object
