# This image has the compiler that the wheel is built with.
FROM python:3.11-bookworm AS build
COPY . /src
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheels /src

FROM python:3.11-slim-bookworm

# libnss3-tools tells Chromium of a private CA.
# Tesseract reads scanned PDFs.
# tini reaps what Chromium leaves behind. Redis is for running the image alone, without Compose.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        chromium-headless-shell chromium-sandbox curl fonts-liberation libnss3-tools \
        redis-server tesseract-ocr tini \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY --from=build /wheels /wheels
RUN pip install --no-cache-dir --no-deps /wheels/*.whl

# A new volume takes the owner of the folder that it covers.
RUN useradd --create-home --uid 10001 lacewing \
    && install -d -o lacewing -m 700 /data /home/lacewing/.scrapyd
USER lacewing
WORKDIR /home/lacewing
COPY scrapy.cfg .
ENV LACEWING_DATA_DIR=/data
VOLUME /data
EXPOSE 8000

HEALTHCHECK --interval=10s --start-period=30s \
    CMD ["curl", "-fsS", "--noproxy", "*", "http://127.0.0.1:8000/health"]
ENTRYPOINT ["tini", "--", "lacewing"]
CMD ["serve", "--host", "0.0.0.0"]
