//! Any card that wgpu reaches, through a WGSL shader.

use pollster::block_on;
use wgpu::{BufferUsages as Usage, util::DeviceExt};

use super::no_device;
use crate::Result;

/// The cases on the card at a time, well within WebGPU's default limits.
const CHUNK: usize = 1 << 20;

/// The fastest card that wgpu finds. `WGPU_ADAPTER_NAME` chooses another.
pub struct Wgpu {
    info: wgpu::AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Wgpu {
    /// It is an error if there is no driver, or no card.
    pub fn open() -> Result<Self> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let wanted = std::env::var("WGPU_ADAPTER_NAME").unwrap_or_default().to_ascii_lowercase();
        let adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all())).into_iter();
        let speed = |adapter: &wgpu::Adapter| {
            let order = [wgpu::DeviceType::IntegratedGpu, wgpu::DeviceType::DiscreteGpu];
            order.iter().position(|kind| *kind == adapter.get_info().device_type)
        };
        let adapter = adapters
            .filter(|adapter| adapter.get_info().name.to_ascii_lowercase().contains(&wanted))
            .max_by_key(speed);
        let which = if wanted.is_empty() { "" } else { " of the name in WGPU_ADAPTER_NAME" };
        let adapter = adapter.ok_or_else(|| {
            no_device(format_args!(
                "no card{which} with a Vulkan, Metal or DirectX 12 driver was found"
            ))
        })?;
        let (device, queue) =
            block_on(adapter.request_device(&Default::default())).map_err(no_device)?;
        Ok(Self { info: adapter.get_info(), device, queue })
    }

    /// What its driver calls the card.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    pub(crate) fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// The driver, and the API that it was reached by.
    pub fn driver(&self) -> String {
        format!("{} {} ({})", self.info.driver, self.info.driver_info, self.info.backend)
    }

    /// What a shader gives for each case, in workgroups of so many.
    pub(crate) fn run(
        &self,
        shader: &str,
        workgroup: usize,
        cases: &[[u32; 3]],
    ) -> Result<Vec<u32>> {
        // Outside these scopes, wgpu would panic on an error.
        let filters = [
            wgpu::ErrorFilter::Validation,
            wgpu::ErrorFilter::OutOfMemory,
            wgpu::ErrorFilter::Internal,
        ];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        let pipeline = self.compile(shader);
        let results: Result<Vec<_>> =
            cases.chunks(CHUNK).map(|cases| self.dispatch(&pipeline, workgroup, cases)).collect();
        let errors: Vec<_> =
            scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
        errors.first().map_or_else(|| Ok(results?.concat()), |error| Err(no_device(error)))
    }

    fn compile(&self, shader: &str) -> wgpu::ComputePipeline {
        let source = wgpu::ShaderSource::Wgsl(shader.into());
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self
                .device
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        })
    }

    fn dispatch(
        &self,
        pipeline: &wgpu::ComputePipeline,
        workgroup: usize,
        cases: &[[u32; 3]],
    ) -> Result<Vec<u32>> {
        let size = (cases.len() * size_of::<u32>()) as u64;
        let contents = bytemuck::cast_slice(cases);
        let operands = self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage: Usage::STORAGE,
        });
        let [results, readable] =
            [Usage::STORAGE | Usage::COPY_SRC, Usage::MAP_READ | Usage::COPY_DST].map(|usage| {
                self.device.create_buffer(&wgpu::BufferDescriptor {
                    label: None,
                    size,
                    usage,
                    mapped_at_creation: false,
                })
            });
        let entries = [(0, &operands), (1, &results)].map(|(binding, buffer)| {
            wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
        });
        let layout = &pipeline.get_bind_group_layout(0);
        let group = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        });

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(cases.len().div_ceil(workgroup) as u32, 1, 1);
        drop(pass);
        encoder.copy_buffer_to_buffer(&results, 0, &readable, 0, size);
        self.queue.submit([encoder.finish()]);

        // If the mapping fails, so does reading it.
        readable.map_async(wgpu::MapMode::Read, .., drop);
        self.device.poll(wgpu::PollType::wait_indefinitely()).map_err(no_device)?;
        let bytes = readable.get_mapped_range(..).map_err(no_device)?;
        Ok(bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect())
    }
}
